// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the function, file and line of call sites. It opens files that users name, so only commands
// that run as the viewing user call it, and never the merge.
#pragma once

#include "reporter/model/summary.h"

typedef struct symbols Symbols;

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

// Fills in the place and renames it, if its binary is at hand and is the one that ran.
void symbols_name_place(struct symbols *symbols, struct summary *summary,
                        struct blamed_place *place);

// The same for the summary's places, and for the sites in its findings.
void symbols_name_summary(struct symbols *symbols, struct summary *summary);
