// SPDX-License-Identifier: GPL-2.0-or-later
// A job whose script has just ended, on that script's node. Slurm does not know of its end yet, and
// nothing of it is merged; the node leaves its parts in a folder.
#pragma once

#include "reporter/query/job_lookup.h"
#include "reporter/read/slurm/slurmdb.h"

typedef struct job_ending JobEnding;

// Waits for the script's part.
struct job_ending *job_ending_new(uint32_t job_id, const struct ending_request *request);
void job_ending_free(struct job_ending *ending);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobEnding, job_ending_free)

// Ends the job's last row and its script, and attaches what the parts tell. False while it is worth
// waiting for Slurm's rows to catch up.
bool job_ending_apply(struct job_ending *ending, struct job *jobs, size_t count);

// Whether that was this row.
bool job_ending_is_of(const struct job_ending *ending, const struct job *job);

// Pauses before Slurm is asked again; false if there is no time left.
bool job_ending_wait(struct job_ending *ending, struct slurmdb *slurm);
