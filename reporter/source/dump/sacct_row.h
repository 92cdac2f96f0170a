// SPDX-License-Identifier: GPL-2.0-or-later
// One row of sacct's output, or of workviz's own dump: a job or one of its steps.
#pragma once

#include "reporter/analysis/job.h"
#include "reporter/source/dump/dump_layout.h"

struct sacct_row {
    bool is_step;
    bool never_ran;
    uint64_t job_key; // equal for a job and its steps; 0 in a dump without ids
    uint64_t run_key; // of a job's row, equal only for the same run of it; 0 if that cannot be told
    struct job job;   // of a step's row too, as far as it says
    struct job_step step;
};

// Where a dump has no dates, every job and step is taken to start at this time.
enum { UNDATED_START = 1 };

// The texts point into the fields. Returns NULL, or the field that cannot be read, with `*what` it
// should have been.
const char *sacct_row_parse(const struct dump_layout *layout, char *const *fields,
                            struct sacct_row *row, const char **what);
