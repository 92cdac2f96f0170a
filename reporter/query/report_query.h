// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a selection into a report.
#pragma once

#include "reporter/query/selection.h"
#include "reporter/usage/overview.h"

// Opens the selection, and fills in a report that has its groupings. With an overview, it also
// reads the earlier periods and the machine's capacity.
bool report_read(struct report *report, struct overview *overview, struct selection *selection,
                 GError **error);
