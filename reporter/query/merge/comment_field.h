// SPDX-License-Identifier: GPL-2.0-or-later
// Where a digest may go, so that no other tool loses its text or its place.
#pragma once

#include "reporter/read/slurm/admin_comment.h"

// Whether other tools write AdminComment on this cluster, by a sample of the jobs up to this id.
// Some, such as Jobstats' ingest_jobstats, pass over a job that has a comment already.
bool comments_are_shared(struct slurmdb *slurm, uint32_t job_id, bool *shared, GError **error);

// The fields to write `digest` to: any that holds another digest, or else one that is empty. Both
// are NULL if there is no room, or nothing to change.
struct comments comments_for(const struct job *job, const char *digest, bool shared);

// Whether the jobs' committed comments are still those that were read with them. Ask over a second
// connection, after writing and before the commit: the rows are then locked, so the answer holds.
bool comments_are_unchanged(struct slurmdb *witness, const GPtrArray *jobs, bool *unchanged,
                            GError **error);
