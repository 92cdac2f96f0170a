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

static inline uint64_t four_bytes(const char *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// XXH3 branches on the length, which is mispredicted for every other name. Four overlapping words
// hold all of a short text, whatever its length.
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    size_t size = strlen(text) + 1;
    if (size < 4 || size > 16)
        return XXH3_64bits_withSeed(text, size, hash);
    size_t step = size / 8 * 4;
    const char *last = text + size - 4;
    uint64_t words[] = {four_bytes(text) << 32 | four_bytes(text + step),
                        four_bytes(last) << 32 | four_bytes(last - step)};
    return XXH3_64bits_withSeed(words, sizeof words, hash) + size;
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
