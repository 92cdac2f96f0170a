// SPDX-License-Identifier: GPL-2.0-or-later
// What the parts of the recorder share. Only the thread that initialised MPI changes it.
#pragma once

#include "schema/board.h"
#include "spank/shim/counter.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))

#pragma GCC visibility push(hidden)

// A thread's gate has a bit for each enum call_group that it now measures as the rank's own. It is
// 0 for the other threads, whose calls are only counted and timed.
enum {
    GATE_REGIONS = 1 << 28,
    GATE_OWNER = 1 << 29,  // it initialised MPI, and sets the rank's state
    GATE_NESTED = 1 << 30, // it is inside a call, so further calls are MPI's own
};

extern __thread uint32_t gate __attribute__((tls_model("initial-exec")));

extern struct measured {
    struct slot *slot;        // NULL unless this process is measured
    uint32_t owner_gate;      // between calls
    uint64_t deadline;        // until these ticks a change of state needs no marks
    uint64_t region_deadline; // nor a change of region
    struct slot_event *events;
    uint32_t event_cap; // 0 unless the step is traced
    uint32_t depth;     // of open kernels and regions
} measured;

#pragma GCC visibility pop
