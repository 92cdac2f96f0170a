// SPDX-License-Identifier: GPL-2.0-or-later
// SCUA's printed report and saved tables, in its layout.
#pragma once

#include "reporter/scua/groups.h"

struct scua_output {
    const struct scua_options *options;
    struct selection *selection;
    struct tally *tally;
    bool decimal_sizes; // some size was missing or written as a decimal
};

// The dimensions that the options ask for, as a report's groupings.
void scua_groupings(const struct scua_output *output, GArray *groupings);

bool scua_write_tables(const struct scua_output *output, GError **error);
