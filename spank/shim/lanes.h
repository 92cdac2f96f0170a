// SPDX-License-Identifier: GPL-2.0-or-later
// An OpenMP thread's stretches of working and waiting, and the marks that they leave in its lane.
#pragma once

#include "spank/shim/measured.h"
#include "spank/shim/sampler.h"

// A lane, and what is kept of it outside the board. One thread has it at a time.
struct seat {
    struct lane *lane;
    const void *_Atomic region; // the nested one that has taken it; or NULL
    struct sampler sampler;
};

extern struct seat seats[TEAM_MOST_THREADS] __attribute__((visibility("hidden")));

// Where a stretch of work ends: at an enum team_point, or at an MPI call.
struct stop {
    const void *site;
    unsigned point;
};

// The lanes of a run begin at this reading, when lane 0 works and the others wait.
extern struct reading lanes_origin __attribute__((visibility("hidden")));

// Gives the seat a lane of this run, unless it has one. False if the board has no room.
COLD bool lane_open(struct seat *seat);

static inline bool lane_is_open(const struct seat *seat)
{
    return seat->lane && seat->lane->head.ready_ns == lanes_origin.ns;
}

// Marks the instants of the stretch that ends at these ticks. Work with no site has no place.
COLD void lane_mark_end(struct seat *seat, uint64_t ticks, struct stop stop);

// Ends the stretch in progress, at ticks that may have passed, and begins another.
static inline void lane_change(struct seat *seat, uint64_t ticks, struct stop stop, bool works)
{
    struct lane_head *head = &seat->lane->head;
    if (head->since & 1)
        head->worked_ticks += ticks - (head->since >> 1);
    if (UNLIKELY(ticks >= head->deadline))
        lane_mark_end(seat, ticks, stop);
    head->since = ticks << 1 | works;
}

// Takes in the samples that are left, as the process ends.
void lanes_finish(void);

// For a forked child.
void lanes_forget(void);
