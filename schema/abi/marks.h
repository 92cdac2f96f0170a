// SPDX-License-Identifier: GPL-2.0-or-later
// One rank's state at each instant of a run, in memory that does not grow with the run.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { MARK_COUNT = 8192 };

// The upper 12 bits of a mark. The lower 4 are a worker's reach.
enum { STATE_WAITING, STATE_WORKING, STATE_PAUSED, STATE_FIRST_PLACE };

// A thread compares its counter with the clock when it changes state after this long.
enum { ANCHOR_LIFE_NS = 4 * 1000 * 1000 };

// When a stretch in progress began, which is never long after the last such comparison.
static inline int64_t anchored_ns(int64_t anchor_ns, double later_ns)
{
    return anchor_ns + (later_ns > 0 && later_ns < 2 * ANCHOR_LIFE_NS ? (int64_t)later_ns : 0);
}

// A writer killed at any point leaves valid marks: `head` is stored last, and thinning fills the
// buffer that is not in use.
struct marks {
    _Atomic uint32_t head; // level << 16 | buffer << 15 | count
    int64_t origin_ns;     // mark 0 belongs to this time's cell
    uint16_t buffers[2][MARK_COUNT];
};

static inline uint16_t mark_of(unsigned state, unsigned reach)
{
    return (uint16_t)(state << 4 | reach);
}

static inline unsigned mark_state(uint16_t mark)
{
    return (unsigned)mark >> 4;
}

static inline unsigned mark_reach(uint16_t mark)
{
    return mark & 15U;
}

static inline bool mark_works(uint16_t mark)
{
    return mark_state(mark) != STATE_WAITING && mark_state(mark) != STATE_PAUSED;
}

void marks_start(struct marks *marks, int64_t origin_ns);

// Whether marks that someone else wrote are safe to pass to the functions below.
bool marks_valid(const struct marks *marks);

unsigned marks_level(const struct marks *marks);

// Thins the marks to `level`, unless they are at least that coarse.
void marks_coarsen(struct marks *marks, unsigned level);

// Marks every instant still unmarked before `to_ns` as part of one stretch in `state`.
void marks_fill(struct marks *marks, unsigned state, int64_t from_ns, int64_t to_ns);

// The same for work that goes on, in the state `region` or, if that is 0, at no place yet.
void marks_extend(struct marks *marks, unsigned region, int64_t from_ns, int64_t to_ns);

// Fills the rest of a stretch and completes its extended marks. Work is in the state `region` if
// that is not 0, and `state` goes to the work that was in none.
void marks_end_stretch(struct marks *marks, unsigned state, unsigned region, int64_t from_ns,
                       int64_t to_ns);

// Unmarks the instants from a time on.
void marks_erase_from(struct marks *marks, int64_t from_ns);

// The first instant that has no mark.
int64_t marks_next_instant(const struct marks *marks);

// The mark of a cell at the marks' own level. Outside the marked span the rank waits.
uint16_t marks_at(const struct marks *marks, int64_t cell);
