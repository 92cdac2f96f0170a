// SPDX-License-Identifier: GPL-2.0-or-later
// Finds which of a row's free texts hold the delimiter, where it has more fields than its header.
#pragma once

#include "reporter/read/dump/sacct_row.h"

// The layout stays the caller's, and may change.
struct surplus *surplus_new(const struct dump_layout *layout);
void surplus_free(struct surplus *surplus);

// Notes the user, account and so on of a sound row, by which later rows are judged.
void surplus_learn(struct surplus *surplus, char *const *fields, const struct sacct_row *row);

enum fit {
    FIT_NONE,   // no reading fits, or several do
    FIT_LIKELY, // several do, and that of Constraints, such as a|b, is taken
    FIT_CLEAR,
};

// There are at least the layout's fields. The row's texts hold until the next call.
enum fit surplus_fit(struct surplus *surplus, char *const *fields, size_t count,
                     struct sacct_row *row);
