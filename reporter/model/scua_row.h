// SPDX-License-Identifier: GPL-2.0-or-later
// A row of SCUA's dump: one step, with no dates and nothing of its job's allocation.
#pragma once

#include "reporter/model/usage.h"

// The name under which a dump kept by workviz holds time outside steps.
#define OUTSIDE_STEPS "outside_steps"

struct scua_row {
    struct usage usage; // its texts, nodes, tasks, GPUs and seconds
    double joules;      // of the whole of its nodes
    bool worked_out;    // workviz kept the dump, and the rest of `usage` is filled in too
    bool incomplete;    // some field is missing
    bool decimal_tasks; // NTasks is missing, or written with a decimal point
};

// Completes the row's usage, unless it is worked out. Where the shape's cores are unknown, or with
// `whole_nodes`, a step on part of a node counts as having all of it.
void scua_row_work_out(struct scua_row *row, const struct node_shape *shape, enum unit unit,
                       bool whole_nodes);

bool scua_is_missing_word(const char *text);

// Whether SCUA reads a text as missing. The first two bytes rule out nearly all others.
static inline bool scua_is_missing(const char *text)
{
    if (!text || !text[0])
        return true;
    bool may_be = ((text[0] | 0x20) == 'n') & (text[1] > '9' || text[1] == '/');
    return (may_be || text[0] == '#' || text[0] == '-' || text[0] == '<') &&
           scua_is_missing_word(text);
}
