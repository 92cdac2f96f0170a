// SPDX-License-Identifier: GPL-2.0-or-later
// Passes on each run of a job once, however often joined dumps give it. One that has ended is
// passed on at once. One that is still running, or of which a dump stands for only a part, is held
// back to the end, as more may come.
#pragma once

#include "reporter/source/dump/sacct_row.h"
#include "reporter/source/job_builder.h"

typedef struct job_runs JobRuns;

struct job_runs *job_runs_new(struct job_sink sink);
void job_runs_free(struct job_runs *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobRuns, job_runs_free)

// Sets `*builder` to where the job's steps go, or to NULL if it is known in this or a later state.
bool job_runs_start(struct job_runs *runs, const struct sacct_row *row,
                    struct job_builder **builder, GError **error);

bool job_runs_finish(struct job_runs *runs, GError **error);

// The jobs that were given again, for a time that had already been counted.
size_t job_runs_repeats(const struct job_runs *runs);
