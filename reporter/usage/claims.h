// SPDX-License-Identifier: GPL-2.0-or-later
// When each step of a job really ran, and on what. Slurm's rows are not always right about that.
#pragma once

#include "reporter/model/usage.h"

struct claim {
    const struct job_step *step;
    struct period when; // within its job's life
    double running;     // the part of that time in which it was not suspended
    double nodes;
    double cpus;
    double gpus;
    const struct job_step *lender; // the script whose node it has beside its own; or NULL
    bool is_script;                // it has its node only while no other step runs there
    bool is_launcher;              // mpirun started it
    bool end_unknown;              // Slurm lost its end when the job was resized
    double granted[HELD_UNITS];    // unit-seconds, suspended time included
    double core_seconds;           // over its whole life, less suspensions
};

static inline double claim_seconds(const struct claim *claim)
{
    return (double)(claim->when.end - claim->when.start) * claim->running;
}

// The largest sum of a value over claims that ran at the same time.
double claims_peak(const struct claim *claims, size_t count, double (*value)(const struct claim *));

// The claims of the job's numbered steps, in order, and last that of its script if `with_script`.
// The caller frees them.
struct claim *claims_make(const struct job *job, int64_t now, bool with_script, size_t *count);
