// SPDX-License-Identifier: GPL-2.0-or-later
// Passes on each run of a job once, however often joined dumps give it: in its latest state, and
// with all its steps. A run is held back for as long as another dump could add to it.
#pragma once

#include "reporter/model/job_builder.h"
#include "reporter/read/dump/sacct_row.h"

typedef struct job_runs JobRuns;

struct job_runs *job_runs_new(struct job_sink sink);
void job_runs_free(struct job_runs *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobRuns, job_runs_free)

// Sets `*builder` to where the job's steps go until the next call, or to NULL if all are known.
bool job_runs_start(struct job_runs *runs, const struct sacct_row *row,
                    struct job_builder **builder, GError **error);

// To be called where another dump is joined on.
void job_runs_next_dump(struct job_runs *runs);

bool job_runs_finish(struct job_runs *runs, GError **error);

// The jobs that were given again, for a time that had already been counted.
size_t job_runs_repeats(const struct job_runs *runs);
