// SPDX-License-Identifier: GPL-2.0-or-later
// The summary table, whose rows are keyed to Slurm's step rows.
#pragma once

#include "reporter/model/job.h"
#include "reporter/model/ledger.h"
#include "reporter/model/summary.h"
#include "schema/sql/db.h"

// Replaces the step's summary. A settled one is final: no part can add to it.
bool summaries_put(struct db *db, const char *cluster, const struct job *job,
                   const struct job_step *step, const struct summary *summary, bool settled,
                   GError **error);

// What the views show of a step beside its summary, as reports have it. A text may be NULL.
struct step_account {
    struct ledger ledger;
    double wasted_node_seconds;
    double wasted_joules;
    const char *application;
    const char *motif;
    const char *area;
};

bool summaries_set_account(struct db *db, const char *cluster, const struct job *job,
                           const struct job_step *step, const struct step_account *account,
                           GError **error);

// The rows for a batch of jobs.
typedef struct summaries Summaries;

// Only with `detail` can summaries_detail be used.
struct summaries *summaries_fetch(struct db *db, const char *cluster, const struct job *jobs,
                                  size_t count, bool detail, GError **error);

// The same, by the jobs' database indexes.
struct summaries *summaries_fetch_rows(struct db *db, const char *cluster, const uint64_t *indexes,
                                       size_t count, bool detail, GError **error);

// The rows of a few thousand steps, for all jobs with a database index from `first` to `*last`.
struct summaries *summaries_fetch_from(struct db *db, const char *cluster, uint64_t first,
                                       uint64_t *last, GError **error);

void summaries_free(struct summaries *summaries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summaries, summaries_free)

bool summaries_settled(const struct summaries *summaries, const struct job *job,
                       const struct job_step *step);

// Fills in what was measured of the job's steps. The texts live as long as `summaries`.
void summaries_attach(const struct summaries *summaries, struct job *job);

// Sets `*summary`, to NULL if the step has none.
bool summaries_detail(const struct summaries *summaries, const struct job *job,
                      const struct job_step *step, struct summary **summary, GError **error);

// One step's summary, which must exist, for the caller to free.
struct summary *summaries_load(struct db *db, const char *cluster, const struct job *job,
                               const struct job_step *step, GError **error);
