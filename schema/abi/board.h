// SPDX-License-Identifier: GPL-2.0-or-later
// The shared-memory file in which the ranks of one step on one node keep their measurements.
// The step's user can write every byte of it. Its times are board time: the monotonic clock plus
// the board's offset to the wall clock.
#pragma once

#include <sys/types.h>

#include "schema/abi/lane.h"
#include "schema/abi/meetings.h"

// A board's variable is this and the time at which it was opened. Hydra passes one node's
// variables to the others, where they must not replace that node's own.
#define BOARD_VARIABLE "WORKVIZ_BOARD_"
#define BOARD_SUFFIX ".board"
#define BOARD_MAGIC UINT64_C(0x004452414f425657) // "WVBOARD"

enum {
    BOARD_VERSION = 3,
    BOARD_MOST_SLOTS = 4096,
    // Multiples of every page size in use. The file is sparse: a slot takes memory once claimed.
    BOARD_HEADER_BYTES = 64 * 1024,
    SLOT_STRIDE_BYTES = 192 * 1024,
    LANES_A_SLOT = 2,
    SLOT_PLACES = 1024,
    SLOT_REGIONS = 1024,
    SLOT_TEXT_BYTES = 46 * 1024,
    SLOT_PATH_BYTES = 512,
    SLOT_NAME_BYTES = 256,
    SLOT_USUAL_EVENTS = 100 * 1000,
    SLOT_MOST_EVENTS = 2 * 1000 * 1000,
};

enum { STATE_FIRST_REGION = STATE_FIRST_PLACE + SLOT_PLACES };

struct board_header {
    uint64_t magic;
    uint32_t version;
    uint32_t slot_count;
    int64_t clock_offset_ns;
    _Atomic uint32_t claimed; // may pass slot_count
    uint32_t event_cap;       // for each slot; 0 unless the step is traced
    _Atomic uint32_t lanes;   // that have been claimed; may pass their count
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
    pid_t pid;
    uint32_t pid_namespace; // the inode of /proc/self/ns/pid; 0 if unknown
    uint32_t solo;          // 1 for an OpenMP process without MPI, which is a run of its own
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
    uint64_t offset;    // of the call site within its object
    uint32_t text;      // where the object's path starts in the slot's text; its build id follows
    uint16_t call;      // or an enum team_point
    uint16_t in_script; // 1 if the offset is a line, and a function's name follows the path
};

// A Kokkos kernel or region.
struct slot_region {
    struct slot_timer timer;
    uint32_t text;
    uint32_t kernel; // 0 or 1
};

struct slot_event {
    int64_t begin_ns;
    int64_t end_ns; // 0 while it lasts
    uint32_t name;  // a call, or CALL_COUNT + a region's index
    uint32_t depth;
};

// A rank's OpenMP threads, beyond what their lanes hold.
struct slot_team {
    uint16_t region;  // the mark state of the parallel region in progress, or 0
    uint8_t unseen;   // 1 if some of their work or waiting could not be followed
    uint8_t uses_mpi; // 1 once another lane than 0 has waited in MPI; all then hold their own waits
    _Atomic uint64_t foreign_ticks; // in parallel regions that other threads started
};

// A rank keeps an open-file-description lock on its slot's first byte for as long as it lives.
struct slot {
    struct slot_head head;

    // The stretch in progress, from which a killed or hung rank is read.
    uint64_t since;  // ticks << 2 | STATE_WAITING, STATE_WORKING or STATE_PAUSED
    uint16_t call;   // the blocking call in progress, or the last one
    uint16_t site;   // the mark state of that call's site
    uint16_t region; // the mark state of the innermost open kernel or region, or 0
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    double ns_per_tick;

    uint64_t empty_poll_ticks; // when the last call returned, if it was a poll that found nothing
    int64_t polling_since_ns;  // when the present series of polls became a wait, or 0
    uint64_t polling_ticks;    // spent waiting in polls and between them
    _Atomic uint64_t found_polls;
    uint64_t threads_ticks; // spent waiting, since a second thread first did
    int64_t paused_ns;
    int64_t queued_ns; // the main thread waited for a CPU, from MPI_Init to its exit
    _Atomic uint32_t
        initialised;   // calls of MPI_Init and MPI_Session_init that are yet to be finalized
    uint32_t left_out; // a bit for each enum call_group
    uint32_t place_count;
    uint32_t region_count;
    uint64_t events_seen; // those past the board's cap are dropped
    struct slot_team team;

    struct slot_timer timers[CALL_COUNT];
    struct slot_shared_timer other_threads[CALL_COUNT]; // the first thread's too, once others wait
    struct marks marks;
    struct meetings meetings;
    struct spots spots;
    char executable[SLOT_PATH_BYTES];
    struct slot_place places[SLOT_PLACES];
    struct slot_region regions[SLOT_REGIONS];
    char text[SLOT_TEXT_BYTES];
};

_Static_assert(sizeof(struct slot) <= SLOT_STRIDE_BYTES, "a slot must fit its stride");

static inline off_t slot_offset(uint32_t index)
{
    return BOARD_HEADER_BYTES + (off_t)index * SLOT_STRIDE_BYTES;
}

// The lanes follow the last slot.
static inline off_t lane_offset(uint32_t slot_count, uint32_t index)
{
    return slot_offset(slot_count) + (off_t)index * LANE_STRIDE_BYTES;
}

// The slots' events follow the last lane. For the index `slot_count`, this is the board's size.
static inline off_t slot_events_offset(uint32_t slot_count, uint32_t event_cap, uint32_t index)
{
    off_t bytes = (off_t)(event_cap * sizeof(struct slot_event));
    off_t stride = (bytes + BOARD_HEADER_BYTES - 1) / BOARD_HEADER_BYTES * BOARD_HEADER_BYTES;
    return lane_offset(slot_count, LANES_A_SLOT * slot_count) + index * stride;
}

static inline unsigned slot_state(const struct slot *slot)
{
    return slot->since & 3;
}

static inline int64_t slot_since_ns(const struct slot *slot)
{
    int64_t later = (int64_t)(slot->since - (slot->anchor_ticks << 2)) >> 2;
    return anchored_ns(slot->anchor_ns, (double)later * slot->ns_per_tick);
}
