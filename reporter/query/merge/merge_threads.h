// SPDX-License-Identifier: GPL-2.0-or-later
// Merges many jobs side by side, each thread over a connection of its own.
#pragma once

#include "reporter/query/merge/merge_job.h"

typedef struct merge_threads MergeThreads;

struct merge_threads *merge_threads_new(const struct config *config);
void merge_threads_free(struct merge_threads *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MergeThreads, merge_threads_free)

// Each of `jobs` is what merge_job takes as `steps`, and must last until merge_threads_finish. A
// job's summaries, and the removal of its parts, are committed together or not at all.
bool merge_threads_start(struct merge_threads *pool, const GPtrArray *jobs, GError **error);

// Waits for the threads, and adds what they did to `counts` and `failures`. A job that fails holds
// up no other; only a server that cannot be reached is an error.
bool merge_threads_finish(struct merge_threads *pool, struct merge_counts *counts, GArray *failures,
                          GError **error);
