// SPDX-License-Identifier: GPL-2.0-or-later
// SCUA's printed report and saved tables, in its layout.
#pragma once

#include "reporter/scua/groups.h"

// The dimensions that the options ask for, as a report's groupings.
void scua_groupings(struct scua_groups *groups, GArray *groupings);

bool scua_write_tables(struct scua_groups *groups, GError **error);
