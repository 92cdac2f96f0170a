// SPDX-License-Identifier: GPL-2.0-or-later
// How the scua commands turn steps into usage. doc/scua.md says where SCUA's own arithmetic
// differs.
#pragma once

#include "reporter/model/scua_row.h"

#define SCUA_SHAPE ((struct node_shape){.cores = 128, .gpus = 4, .max_watts = 850})

struct scua_rules {
    bool as_scua;      // keep SCUA's arithmetic, faults and all
    bool shared_nodes; // count a step on part of a node as having all of it
    bool drop_missing;
    enum unit unit;
    struct node_shape shape;
};

// Completes the row's usage. False if the rules leave the row out.
bool scua_rules_apply(const struct scua_rules *rules, struct scua_row *row);

// Passes on the rows that SCUA's wrapper makes of a job: its finished numbered steps, whole, or one
// row for a job that had none.
void scua_rows_of_job(const struct job *job, struct period period,
                      void (*take)(void *, struct scua_row *), void *context);
