// SPDX-License-Identifier: GPL-2.0-or-later
// Merges many jobs side by side, each thread over a connection of its own.
#pragma once

#include "reporter/store/merge_job.h"

typedef struct merge_crew MergeCrew;

struct merge_crew *merge_crew_new(const struct config *config);
void merge_crew_free(struct merge_crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MergeCrew, merge_crew_free)

// Each of `jobs` is what merge_job takes as `steps`, and must last until merge_crew_finish. A
// job's summaries, and the removal of its parts, are committed together or not at all.
bool merge_crew_start(struct merge_crew *crew, const GPtrArray *jobs, GError **error);

// Waits for the threads, and adds what they did to `counts` and `failures`. A job that fails holds
// up no other; only a server that cannot be reached is an error.
bool merge_crew_finish(struct merge_crew *crew, struct merge_counts *counts, GArray *failures,
                       GError **error);
