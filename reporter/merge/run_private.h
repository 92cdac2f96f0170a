// SPDX-License-Identifier: GPL-2.0-or-later
// What run.c and run_blame.c share.
#pragma once

#include "reporter/merge/run.h"

// The blame for one lost instant.
#define UNITS (UINT64_C(1) << 32)

// What is held in memory for a run, for each of its pieces, and for a name beyond its text.
enum { RUN_BYTES = 4096, PIECE_BYTES = 32, NAME_BYTES = 128 };

static inline const char *keep(struct run *run, const char *text)
{
    return g_string_chunk_insert_const(run->strings, text);
}

// The share of its time for which a rank waited for a CPU. One that was killed could not say, so
// its node's mean stands in; -1 if that is unknown too.
static inline double queued_share(const struct part *part, const struct part_rank *rank)
{
    const struct crowding *crowding = &part->readings.crowding;
    if (rank->queued_ns > 0)
        return MIN((double)rank->queued_ns / (double)MAX(part_rank_running_ns(rank), 1), 1);
    return crowding->allowed_cpus > 0 ? MIN(crowding->queued_percent / 100.0, 1) : -1;
}
