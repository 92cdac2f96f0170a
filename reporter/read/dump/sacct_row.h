// SPDX-License-Identifier: GPL-2.0-or-later
// One row of sacct's output, or of workviz's own dump: a job or one of its steps.
#pragma once

#include "reporter/model/job.h"
#include "reporter/read/dump/dump_layout.h"

// Two rows are of the same run of a job if they have the same key, and differ in no trait that both
// have. Joined dumps may have other columns, or come from other clusters.
struct run_identity {
    uint64_t key; // 0 if it cannot be told
    union {
        uint16_t traits[4]; // hashes; 0 for one that is not known
        uint64_t all_traits;
    };
};

struct sacct_row {
    bool is_step;
    bool never_ran;
    bool is_running;
    bool is_windowed;  // a job of which sacct may have listed only some steps
    const char *doubt; // why its length may be wrong; NULL if there is no reason
    uint64_t job_key;  // equal for a job and its steps; 0 in a dump without ids
    struct run_identity run;
    char *const *fields;
    const char *start_text;
    const char *end_text;
    struct job job; // of a step's row too, as far as it says
    struct job_step step;
};

// Where a dump has no dates, every job and step is taken to start at this time.
enum { UNDATED_START = 1 };

// The texts point into the fields. Returns NULL, or the field that cannot be read, with `*fault`
// the rest of a sentence about it.
const char *sacct_row_parse(const struct dump_layout *layout, char *const *fields,
                            struct sacct_row *row, const char **fault);

// Fills in `run` and `is_running`, which most steps do not need.
void sacct_row_identify(struct sacct_row *row, const struct dump_layout *layout);

// The seconds by which the row may be later than it was read to be, as the clocks went back.
int64_t sacct_row_leeway(const struct sacct_row *row, const struct dump_layout *layout);
