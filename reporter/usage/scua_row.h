// SPDX-License-Identifier: GPL-2.0-or-later
// A row of SCUA's dump: one step, with no dates and nothing of its job's allocation.
#pragma once

#include "reporter/model/usage.h"

#define SCUA_SHAPE ((struct node_shape){.cores = 128, .gpus = 4, .max_watts = 850})

// The name under which a dump kept by workviz holds time outside steps.
#define OUTSIDE_STEPS "outside_steps"

struct scua_row {
    struct usage usage; // its texts, nodes, tasks, GPUs and seconds
    double joules;      // of the whole of its nodes
    bool worked_out;    // workviz kept the dump, and the rest of `usage` is filled in too
    bool incomplete;    // some field is missing
    bool decimal_tasks; // NTasks is missing, or written with a decimal point
};

struct scua_rules {
    struct node_shape shape; // where its cores are unknown, every node counts whole
    enum unit unit;
    bool as_scua;      // keep SCUA's arithmetic, faults and all
    bool shared_nodes; // count a step on part of a node as having all of it
    bool drop_missing;
};

// Completes the row's usage. False if the rules leave the row out.
bool scua_row_work_out(struct scua_row *row, const struct scua_rules *rules);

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

// Passes on the rows that SCUA's wrapper makes of a job: its finished numbered steps, whole, or one
// row for a job that had none.
void scua_rows_of_job(const struct job *job, struct period period,
                      void (*take)(void *, struct scua_row *), void *context);
