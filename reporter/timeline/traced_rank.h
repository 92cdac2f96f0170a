// SPDX-License-Identifier: GPL-2.0-or-later
// A rank of which every event is known, as from a Caliper trace.
#pragma once

#include "schema/record/trace.h"

// The end of a collective call that no rank of the world can leave before all have entered.
struct meeting {
    const char *name; // lives in the trace
    int64_t exit_ns;
};

typedef struct traced_rank {
    struct trace *trace;
    uint32_t world_size; // 0 if unknown
    uint64_t snapshots;
    int64_t ended_ns;
    GArray *meetings; // struct meeting, in order of time
    int64_t shift_ns; // when it began, on the common clock
} TracedRank;

struct traced_rank *traced_rank_new(void);
void traced_rank_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TracedRank, traced_rank_free)

bool is_meeting(const char *call);

// Moves ranks whose clocks each count from their own start to one clock, on which the first starts
// at 0: each by its median offset at the meetings. False, with none moved, if they share none.
bool traced_ranks_align(const GPtrArray *ranks);
