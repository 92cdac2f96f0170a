// SPDX-License-Identifier: GPL-2.0-or-later
// The instants at which every rank's state is sampled, and the margin that makes a rank a holder.
// Parts depend on these functions: a change here is a new part version.
#pragma once

#include <stdint.h>

#define NS_PER_SECOND INT64_C(1000000000)

enum {
    LEVEL_FINEST = 16,
    LEVEL_COARSEST = 56,
    MARGIN_FINEST_LOG2 = 14,
    REACH_COUNT = 16,
};

// A bijection on 64 bits whose output looks random (the SplitMix64 finaliser).
static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

// The cell of 2^level ns that holds a time, which must not be negative.
static inline int64_t cell_of(unsigned level, int64_t time_ns)
{
    return time_ns >> level;
}

static inline uint64_t cell_hash(unsigned level, int64_t cell)
{
    return scramble((uint64_t)cell << 6 | level);
}

// The cell of a finer level that has the same instant as this one.
static inline int64_t cell_descend(unsigned level, int64_t cell, unsigned finer)
{
    for (; level > finer; level--)
        cell = 2 * cell + (int64_t)(cell_hash(level, cell) & 1);
    return cell;
}

static inline int64_t instant_of(unsigned level, int64_t cell)
{
    int64_t finest = cell_descend(level, cell, LEVEL_FINEST);
    uint64_t offset = cell_hash(LEVEL_FINEST, finest) >> (64 - LEVEL_FINEST);
    return finest << LEVEL_FINEST | (int64_t)offset;
}

// The first cell whose instant is at or after a time.
static inline int64_t cell_from(unsigned level, int64_t time_ns)
{
    int64_t cell = cell_of(level, time_ns);
    return cell + (instant_of(level, cell) < time_ns);
}

// The finest level, from `level` up, at which a span touches at most `most` (2 or more) cells.
static inline unsigned level_fitting(unsigned level, int64_t from_ns, int64_t to_ns, int64_t most)
{
    while (level < LEVEL_COARSEST && cell_of(level, to_ns) - cell_of(level, from_ns) >= most)
        level++;
    return level;
}

// A worker's reach codes its distance to the nearer end of its work stretch. It holds under every
// margin up to margin_of_reach(reach), and under none at reach 0.
static inline unsigned reach_of_distance(int64_t distance_ns)
{
    if (distance_ns < INT64_C(1) << MARGIN_FINEST_LOG2)
        return 0;
    unsigned reach = 64U - (unsigned)__builtin_clzll((uint64_t)distance_ns) - MARGIN_FINEST_LOG2;
    return reach < REACH_COUNT ? reach : REACH_COUNT - 1;
}

static inline int64_t margin_of_reach(unsigned reach)
{
    return INT64_C(1) << (MARGIN_FINEST_LOG2 + reach - 1);
}

// The least reach whose margin covers a clock difference; REACH_COUNT if there is none.
static inline unsigned reach_covering(int64_t difference_ns)
{
    unsigned reach = 1;
    while (reach < REACH_COUNT && margin_of_reach(reach) < difference_ns)
        reach++;
    return reach;
}
