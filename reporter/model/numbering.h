// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers things from 0 in the order in which they are first met, knowing each only by a 64-bit
// hash. That takes one cache miss where GHashTable takes three. The chance that two of a million
// things are confused is under 1 in 10^7.
#pragma once

#include <glib.h>
#include <stdint.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

// A random start for hashes, so that nobody can choose a name that collides with another.
uint64_t numbering_seed(void);

static inline uint64_t hash_text(uint64_t seed, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

struct numbering {
    struct numbering_bucket {
        uint64_t hash; // 0 if empty
        uint32_t number;
    } * buckets;
    uint32_t mask;
    uint32_t count;
};

struct numbering numbering_new(void);
void numbering_clear(struct numbering *numbering);

// For numbering_find. The bucket is empty.
uint32_t numbering_add(struct numbering *numbering, struct numbering_bucket *bucket, uint64_t hash);

static inline void numbering_prefetch(const struct numbering *numbering, uint64_t hash)
{
    __builtin_prefetch(&numbering->buckets[hash & numbering->mask]);
}

// A new thing gets the count of those before it.
static inline uint32_t numbering_find(struct numbering *numbering, uint64_t hash)
{
    hash += hash == 0;
    for (uint64_t at = hash;; at++) {
        struct numbering_bucket *bucket = &numbering->buckets[at & numbering->mask];
        if (G_LIKELY(bucket->hash == hash))
            return bucket->number;
        if (bucket->hash == 0)
            return numbering_add(numbering, bucket, hash);
    }
}
