// SPDX-License-Identifier: GPL-2.0-or-later
// The shared-memory file in which the ranks of one step on one node keep their measurements.
// The step's user can write every byte of it. Its times are board time: the monotonic clock plus
// the board's offset to the wall clock.
#pragma once

#include <sys/types.h>

#include "schema/calls.h"
#include "schema/marks.h"

#define BOARD_VARIABLE "WORKVIZ_BOARD"
#define BOARD_SUFFIX ".board"
#define BOARD_MAGIC UINT64_C(0x004452414f425657) // "WVBOARD"

enum {
    BOARD_VERSION = 1,
    BOARD_MOST_SLOTS = 4096,
    // Multiples of every page size in use. The file is sparse: a slot takes memory once claimed.
    BOARD_HEADER_BYTES = 64 * 1024,
    SLOT_STRIDE_BYTES = 128 * 1024,
    SLOT_PLACES = 1024,
    SLOT_TEXT_BYTES = 32 * 1024,
    SLOT_PATH_BYTES = 512,
    // A rank compares its counter with the clock when it changes state after this long.
    ANCHOR_LIFE_NS = 4 * 1000 * 1000,
};

struct board_header {
    uint64_t magic;
    uint32_t version;
    uint32_t slot_count;
    int64_t clock_offset_ns;
    _Atomic uint32_t claimed; // may pass slot_count
};

enum slot_stage { SLOT_EMPTY, SLOT_STARTING, SLOT_RUNNING, SLOT_FINALIZED, SLOT_EXITED };

struct slot_head {
    _Atomic uint32_t stage;
    uint32_t rank;
    uint32_t world_size;
    uint64_t launch;  // the same for all ranks that one launcher started together
    int64_t begun_ns; // MPI_Init was entered
    int64_t ready_ns; // MPI_Init returned
    int64_t ended_ns; // MPI_Finalize returned, then the process exited
};

struct slot_timer {
    uint64_t count;
    uint64_t ticks;
};

struct slot_shared_timer {
    _Atomic uint64_t count;
    _Atomic uint64_t ticks;
};

struct slot_place {
    uint64_t offset; // of the call site within its object
    uint32_t text;   // where the object's path starts in the slot's text
    uint32_t call;
};

// A rank keeps an open-file-description lock on its slot's first byte for as long as it lives.
struct slot {
    struct slot_head head;

    // The stretch in progress, from which a killed or hung rank is read.
    uint64_t since; // ticks << 1 | waiting
    uint32_t call;  // the blocking call in progress, or the last one
    uint32_t place_count;
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    double ns_per_tick;
    uint64_t polling_ticks; // spent waiting in polls and between them

    struct slot_timer timers[CALL_COUNT];
    struct slot_shared_timer other_threads[CALL_COUNT];
    struct marks marks;
    char executable[SLOT_PATH_BYTES];
    struct slot_place places[SLOT_PLACES];
    char text[SLOT_TEXT_BYTES];
};

_Static_assert(sizeof(struct slot) <= SLOT_STRIDE_BYTES, "a slot must fit its stride");

static inline off_t slot_offset(uint32_t index)
{
    return BOARD_HEADER_BYTES + (off_t)index * SLOT_STRIDE_BYTES;
}

// When the stretch in progress began, which is never long after the anchor.
static inline int64_t slot_since_ns(const struct slot *slot)
{
    double later_ns =
        (double)(int64_t)((slot->since >> 1) - slot->anchor_ticks) * slot->ns_per_tick;
    return slot->anchor_ns +
           (later_ns > 0 && later_ns < 2 * ANCHOR_LIFE_NS ? (int64_t)later_ns : 0);
}
