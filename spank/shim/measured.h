// SPDX-License-Identifier: GPL-2.0-or-later
// What the parts of the recorder share. The thread that initialised MPI, the owner, changes it
// alone until another thread waits; from then on, whichever thread holds it (shared_slot.h).
#pragma once

#include "schema/abi/board.h"
#include "spank/shim/counter.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#pragma GCC visibility push(hidden)

// A thread's gate has a bit for each enum call_group that it may record on the fast path, with no
// lock. It is 0 for all threads but the owner.
enum {
    GATE_REGIONS = 1 << 28,
    GATE_OWNER = 1 << 29,  // it initialised MPI
    GATE_NESTED = 1 << 30, // it is inside a call, so further calls are MPI's own
};

extern THREAD_LOCAL uint32_t gate;

extern struct measured {
    struct slot *slot;        // NULL unless this process is measured
    uint32_t owner_gate;      // between calls
    uint64_t deadline;        // a change of state before these ticks needs no marks
    uint64_t region_deadline; // the same for a change of region
    struct slot_event *events;
    uint32_t event_cap;  // 0 unless the step is traced
    uint32_t left_out;   // all that the user or the site has named
    uint32_t depth;      // of open kernels and regions
    atomic_bool busy;    // the owner is changing the slot alone
    atomic_bool sharing; // another thread wants the slot, so the owner must take the lock
} measured;

static inline void end_alone(void)
{
    atomic_store_explicit(&measured.busy, false, memory_order_release);
}

// For the owner: whether it has the slot to itself, until end_alone.
static inline bool begin_alone(void)
{
    atomic_store_explicit(&measured.busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (!UNLIKELY(atomic_load_explicit(&measured.sharing, memory_order_relaxed)))
        return true;
    end_alone();
    return false;
}

#pragma GCC visibility pop
