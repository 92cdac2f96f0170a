// SPDX-License-Identifier: GPL-2.0-or-later
// A rank of which every event is known, as from a Caliper trace.
#pragma once

#include "schema/record/trace.h"

enum { TRACED_MOST_RANKS = 1 << 22 };

// The collective calls that no rank can leave before all have entered, by which clocks are aligned.
// Ranks leave the first few of them together, and the others only roughly so.
enum { SYNC_TIGHT_CALLS = 5, SYNC_CALLS = 9 };

typedef struct traced_rank {
    struct trace *trace;
    uint32_t world_size; // 0 if unknown
    uint64_t snapshots;
    int64_t ended_ns;
    GArray *sync_exits_ns[SYNC_CALLS]; // int64_t: each time that it left that call
    int64_t shift_ns;                  // when it began, on the common clock
} TracedRank;

struct traced_rank *traced_rank_new(void);
void traced_rank_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TracedRank, traced_rank_free)

// Notes the end of an MPI call of the whole world, if it is one of those that align clocks.
void traced_rank_note_exit(struct traced_rank *rank, const char *call, int64_t time_ns);
