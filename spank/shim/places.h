// SPDX-License-Identifier: GPL-2.0-or-later
// The call sites, kernels and regions that this rank has met, as mark states.
#pragma once

#include "spank/shim/measured.h"

enum { SITE_BUCKETS_LOG2 = 11 };

extern struct site_table {
    const void *sites[1 << SITE_BUCKETS_LOG2];
    uint16_t states[1 << SITE_BUCKETS_LOG2];
} site_table __attribute__((visibility("hidden")));

unsigned place_search(enum call call, const void *site, uint64_t bucket);

// The code that leads up to a call site; STATE_WORKING once the slot is full.
static inline unsigned place_before_call(enum call call, const void *site)
{
    uint64_t bucket = (uintptr_t)site * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_BUCKETS_LOG2);
    if (UNLIKELY(site_table.sites[bucket] != site))
        return place_search(call, site, bucket);
    return site_table.states[bucket];
}

// An index into the slot's regions. Once they are full, new names share one for each kind.
unsigned place_of_region(const char *name, bool kernel);
