// SPDX-License-Identifier: GPL-2.0-or-later
// Merges many jobs side by side, each thread over a connection of its own.
#pragma once

#include "reporter/store/merge_job.h"

typedef struct merge_crew MergeCrew;

// `db` is the first thread's connection, in which the caller holds the merge's lock.
struct merge_crew *merge_crew_new(struct db *db, const struct config *config);
void merge_crew_free(struct merge_crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MergeCrew, merge_crew_free)

// Each of `runs` is what merge_job takes as `steps`. A run's summaries, and the removal of its
// parts, are committed together or not at all.
bool merge_crew_run(struct merge_crew *crew, const GPtrArray *runs, struct merge_counts *counts,
                    GError **error);
