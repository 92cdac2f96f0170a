// SPDX-License-Identifier: GPL-2.0-or-later
// Samples a thread's instruction pointer. The kernel writes to a ring, with no signal and no
// descriptor left open; it uses a timer, so the processor's counters stay free for perf and PAPI.
#pragma once

#include "spank/shim/measured.h"

struct sampler {
    void *ring; // NULL unless it samples
    struct spots *spots;
    const void *thread; // the address of its gate
    uint32_t cpu_ms;    // that thread's, when the ring was last emptied
    uint16_t starts;
    atomic_bool busy;
};

// Of the thread that owns the rank's slot.
extern struct sampler rank_sampler;

// Samples the calling thread from now on, in place of any other.
void sampler_start(struct sampler *sampler, struct spots *spots);

static inline bool sampler_is_own(const struct sampler *sampler)
{
    return sampler->thread == &gate;
}

// Takes in the ring's samples, if there are enough to be worth it.
void sampler_visit(struct sampler *sampler);

// Takes in all that there are.
void sampler_finish(struct sampler *sampler);
