// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/numbering.h"

enum { FIRST_BUCKETS = 256, FEW_BUCKETS = 1 << 14 };

struct numbering numbering_new(void)
{
    return (struct numbering){g_new0(struct numbering_bucket, FIRST_BUCKETS), FIRST_BUCKETS - 1, 0};
}

void numbering_clear(struct numbering *numbering)
{
    g_free(numbering->buckets);
}

static void grow(struct numbering *numbering)
{
    uint32_t mask = 2 * numbering->mask + 1;
    struct numbering_bucket *buckets = g_new0(struct numbering_bucket, (size_t)mask + 1);
    for (size_t i = 0; i <= numbering->mask; i++) {
        uint64_t at = numbering->buckets[i].hash;
        if (at == 0)
            continue;
        while (buckets[at & mask].hash)
            at++;
        buckets[at & mask] = numbering->buckets[i];
    }
    g_free(numbering->buckets);
    numbering->buckets = buckets;
    numbering->mask = mask;
}

uint32_t numbering_add(struct numbering *numbering, struct numbering_bucket *bucket, uint64_t hash)
{
    *bucket = (struct numbering_bucket){hash, numbering->count};
    // Each collision is a mispredicted branch, so a table is kept sparse while that costs little.
    if (numbering->count >= numbering->mask / (numbering->mask < FEW_BUCKETS ? 8 : 2))
        grow(numbering);
    return numbering->count++;
}

uint64_t numbering_seed(void)
{
    return (uint64_t)g_random_int() << 32 | g_random_int();
}
