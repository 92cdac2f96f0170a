// SPDX-License-Identifier: GPL-2.0-or-later
// Names the sites that have no stored name, from binaries that are at hand now. It opens files that
// users name, so it is only for a user's own steps, and for copies that predate stored names.
#pragma once

#include "reporter/model/summary.h"
#include "schema/symbols/symbols.h"

// Fills in the place and renames it, if its binary is at hand and is the one that ran. With no
// `symbols`, it does nothing.
void symbols_name_place(struct symbols *symbols, struct summary *summary,
                        struct blamed_place *place);

// The same for the summary's places and hot functions, and for the sites in its findings.
void symbols_name_summary(struct symbols *symbols, struct summary *summary);
