// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the step row of Slurm's that each stored part belongs to.
#pragma once

#include "reporter/query/merge/merge_job.h"

typedef struct matching {
    GPtrArray *steps;     // struct step_parts, one for each step row that has parts
    GPtrArray *unmatched; // struct stored_part
    bool met_stub; // a part that is new may only be waiting for a row of Slurm's to be filled in
} Matching;

// Up to Slurm 24.05, a new job's row can stay a stub, with no owner or nodes, for 5 seconds.
enum { STUB_WAIT_SECONDS = 6 };

// `parts` holds pointers to struct stored_part. The result points into them and into the jobs.
// It sets their idle_seconds.
struct matching match_parts(const struct config *config, const GPtrArray *parts,
                            const struct job *jobs, size_t count);
void matching_clear(struct matching *matching);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matching, matching_clear)
