// SPDX-License-Identifier: GPL-2.0-or-later
// Follows OpenMP's teams, whichever runtime makes them. The teams are those that one thread starts,
// and those nested in them: the thread that initialised MPI, or else the process's first.
#pragma once

#include "spank/shim/lanes.h"

// One parallel region. It must stay where it is from team_fork to team_join.
struct region {
    const void *site;
    enum { REGION_IGNORED, REGION_FOREIGN, REGION_OUTER, REGION_NESTED } kind;
    uint32_t first_seat;  // past those of the outermost team; for a nested region
    uint64_t begun_ticks; // of a foreign one
    const void *outer_site;
    bool was_alone;
};

// This thread, while it is in a team that is followed.
extern THREAD_LOCAL struct member {
    struct seat *seat;
    const void *region_site;
    uint32_t first_seat;
    bool alone;           // its innermost team has no other thread
    struct stop wait;     // that it is in; the site is NULL while it works
    uint64_t doubt_ticks; // when that began, if it counts only once it has lasted
} member;

// Says which thread's teams are followed in a process without MPI.
void team_own_solo(void);

// Before a region starts, with the threads that it may get. False if nothing more need be told of
// it.
bool team_fork(struct region *region, const void *site, unsigned most_threads);

// On each thread, before its part of the region. A NULL region is one that is not followed.
// Threads other than the first may give a size of 0, if they set `first_seat` to it before a fork.
void team_enter(const struct region *region, unsigned number, unsigned size);

// When the region has ended, on the thread that started it.
void team_join(const struct region *region);

// Some work or waiting cannot be seen, so the rank's threads are not to be counted.
COLD void team_give_up(void);

// A lock is mostly free, and a team of one has nobody to wait for. Were each such call a wait, it
// would cut the thread's work into stretches too short to blame.
static inline void team_wait(unsigned point, const void *site)
{
    if (!member.seat || member.wait.site)
        return;
    member.wait = (struct stop){site, point};
    uint64_t now = counter_ticks();
    if (point == POINT_LOCK || member.alone)
        member.doubt_ticks = now;
    else
        lane_change(member.seat, now, member.wait, false);
}

static inline void team_resume(void)
{
    enum { LEAST_DOUBTED_TICKS = 8192 };
    if (!member.seat || !member.wait.site)
        return;
    uint64_t now = counter_ticks();
    bool waited = !member.doubt_ticks || now - member.doubt_ticks >= LEAST_DOUBTED_TICKS;
    if (waited && member.doubt_ticks)
        lane_change(member.seat, member.doubt_ticks, member.wait, false);
    if (waited)
        lane_change(member.seat, now, member.wait, true);
    member.wait.site = NULL;
    member.doubt_ticks = 0;
}
