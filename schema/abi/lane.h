// SPDX-License-Identifier: GPL-2.0-or-later
// What a board holds of one OpenMP thread. Lane 0 is the thread that starts the parallel regions;
// its waits in MPI are in its rank's slot, and whoever reads the board puts the two together.
#pragma once

#include "schema/abi/calls.h"
#include "schema/abi/marks.h"
#include "schema/abi/spots.h"

enum { TEAM_MOST_THREADS = 512, LANE_STRIDE_BYTES = 64 * 1024 };

// What a stretch of work leads up to, other than an MPI call. Places hold these as they do calls.
#define TEAM_POINTS(X)                                \
    X(FORK, "serial code before the parallel region") \
    X(JOIN, "the parallel region")                    \
    X(BARRIER, "before a barrier")                    \
    X(LOCK, "before a lock")                          \
    X(TASKWAIT, "before a wait for tasks")            \
    X(TASK, "a task")

enum team_point {
    POINT_BEFORE_FIRST = CALL_COUNT - 1,
#define X(identifier, words) POINT_##identifier,
    TEAM_POINTS(X)
#undef X
        POINT_END
};

// The mark state of work in a parallel region, at no known place.
enum { STATE_IN_TEAM = 0xfff };

struct lane_head {
    uint32_t slot; // its rank's
    uint32_t number;
    int64_t ready_ns; // its rank's, when the lane began; stored last

    // The stretch in progress, as in a slot.
    uint64_t since; // ticks << 1 | whether it works
    uint64_t deadline;
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    double ns_per_tick;

    uint64_t worked_ticks;
    int64_t cpu_ns; // lately
};

struct lane {
    struct lane_head head;
    struct marks marks;
    struct spots spots; // but lane 0's are in the slot
};

_Static_assert(sizeof(struct lane) <= LANE_STRIDE_BYTES, "a lane must fit its stride");

static inline int64_t lane_since_ns(const struct lane_head *head)
{
    int64_t later = (int64_t)(head->since - (head->anchor_ticks << 1)) >> 1;
    return anchored_ns(head->anchor_ns, (double)later * head->ns_per_tick);
}
