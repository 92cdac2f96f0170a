// SPDX-License-Identifier: GPL-2.0-or-later
// What the ranks of one run on one node were doing at one instant, or their threads.
#pragma once

#include "schema/abi/instant.h"
#include "schema/record/codec.h"

enum { MOMENT_MOST_NAMED = 8 };

// How a worker stands to the other threads of its process.
enum worker_role {
    ROLE_RANK,   // most of them work too, or it has none
    ROLE_THREAD, // half of them wait, in a parallel region
    ROLE_SERIAL, // all wait, between parallel regions
    ROLE_COUNT
};

struct worker {
    uint32_t index; // into the piece's threads, or if it has none into its ranks
    uint32_t place; // 1 + an index into the piece's places; 0 if unknown
    uint32_t reach;
    uint32_t role; // enum worker_role
};

// The counts are exact, so lost time is too under any margin. Blame goes to the named workers: all
// of them where they fit, else a sample.
struct moment {
    uint32_t workers[REACH_COUNT]; // by reach; the other ranks wait
    bool paused;                   // some rank has stopped the measurement
    uint32_t named_count;
    struct worker named[MOMENT_MOST_NAMED];
};

// How many work with at least this reach.
static inline uint32_t moment_workers_from(const struct moment *moment, unsigned reach)
{
    uint32_t count = 0;
    for (; reach < REACH_COUNT; reach++)
        count += moment->workers[reach];
    return count;
}

void moment_write(GByteArray *bytes, const struct moment *moment);

// Returns how many work. Fails the reader on a moment that does not fit a piece with these counts.
uint32_t moment_read(struct codec *reader, struct moment *moment, uint32_t worker_count,
                     uint32_t place_count);
