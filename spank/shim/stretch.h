// SPDX-License-Identifier: GPL-2.0-or-later
// The rank's stretches of waiting, working and pausing, and the marks that they leave.
#pragma once

#include "spank/shim/measured.h"

// Begins the first stretch, of work.
void stretch_start(struct reading now);

// Marks the instants of the stretch now ending, and returns the ticks at its end. `state` is the
// stretch's own; for work, that of the call site which it led up to.
COLD uint64_t stretch_mark_end(unsigned state);

// Marks the instants that have passed in a stretch of work that goes on.
COLD void stretch_mark_so_far(void);

// Ends a stretch and begins one in the state `next`. Returns the ticks at the change.
static inline uint64_t stretch_change(uint64_t now, unsigned state, unsigned next)
{
    if (UNLIKELY(now >= measured.deadline))
        now = stretch_mark_end(state);
    measured.slot->since = now << 2 | next;
    return now;
}

// The same at ticks that may have passed. The change is never before the stretch began.
void stretch_change_at(uint64_t ticks, unsigned state, unsigned next);

// When a stretch began, and in which state.
struct stretch {
    uint64_t since;
    struct reading anchor;
};

struct stretch stretch_present(void);

// Takes back all that followed the start of an earlier stretch, which so goes on.
void stretch_go_back(struct stretch stretch);

static inline void stretch_change_region(uint64_t now, unsigned region)
{
    if (UNLIKELY(now >= measured.region_deadline))
        stretch_mark_so_far();
    measured.slot->region = (uint16_t)region;
}
