// SPDX-License-Identifier: GPL-2.0-or-later
// The call sites, kernels and regions that this rank has met, as mark states.
#pragma once

#include "spank/shim/measured.h"
#include "spank/shim/objects.h"

enum { SITE_BUCKETS_LOG2 = 11 };

extern struct site_table {
    const void *sites[1 << SITE_BUCKETS_LOG2];
    uint16_t states[1 << SITE_BUCKETS_LOG2];
} site_table __attribute__((visibility("hidden")));

// Any thread may ask for a site's place. A site's key is its address, with a tag in the top byte
// where one address has several places.
unsigned place_search(unsigned call, const void *key, uint64_t bucket);

static inline uint64_t site_bucket(const void *key)
{
    return (uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_BUCKETS_LOG2);
}

// The code that leads up to a call site; STATE_WORKING once the slot is full.
static inline unsigned place_before_call(unsigned call, const void *site)
{
    uint64_t bucket = site_bucket(site);
    if (UNLIKELY(__atomic_load_n(&site_table.sites[bucket], __ATOMIC_ACQUIRE) != site))
        return place_search(call, site, bucket);
    return site_table.states[bucket];
}

// The same for a call or an enum team_point.
static inline unsigned place_before_stop(unsigned point, const void *site)
{
    uintptr_t tag = point < CALL_COUNT ? 0 : point - POINT_BEFORE_FIRST;
    return place_before_call(point, (const void *)((uintptr_t)site | tag << 56));
}

// Where an object's path starts in the slot's text; SLOT_TEXT_BYTES if it does not fit.
uint32_t place_object_text(const struct object *object);

// An index into the slot's regions. Once they are full, new names share one for each kind.
unsigned place_of_region(const char *name, bool kernel);
