// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "spank/shim/claim.h"
#include "spank/shim/counter.h"
#include "spank/shim/places.h"
#include "spank/shim/polling.h"
#include "spank/shim/world.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))

enum role {
    ROLE_OTHER,  // its calls are counted and timed, if the process is measured
    ROLE_OWNER,  // it initialised MPI, and sets the rank's state
    ROLE_NESTED, // it is inside a measured call, so further calls are MPI's own
};

static __thread enum role role __attribute__((tls_model("initial-exec")));

static struct slot *slot; // while this process is measured
static uint64_t deadline; // until these ticks a change of state needs no marks
static pid_t measured_pid;

static void set_anchor(struct reading now)
{
    slot->ns_per_tick = counter_ns_per_tick(now);
    slot->anchor_ticks = now.ticks;
    slot->anchor_ns = now.ns;

    int64_t ahead_ns = marks_next_instant(&slot->marks) - now.ns;
    if (ahead_ns > ANCHOR_LIFE_NS)
        ahead_ns = ANCHOR_LIFE_NS;
    deadline = now.ticks + (ahead_ns > 0 ? (uint64_t)((double)ahead_ns / slot->ns_per_tick) : 0);
}

// Marks the instants that passed in the stretch now ending, and returns the ticks at its end.
COLD static uint64_t end_stretch(unsigned state)
{
    struct reading now = counter_read();
    marks_fill(&slot->marks, state, slot_since_ns(slot), now.ns);
    set_anchor(now);
    return now.ticks;
}

static struct entry enter_elsewhere(void)
{
    if (role == ROLE_NESTED || !slot)
        return (struct entry){.kind = ENTRY_IGNORED};
    role = ROLE_NESTED;
    return (struct entry){counter_ticks(), ENTRY_OTHER_THREAD};
}

// The stretch that ends is of work leading up to `site`, or without one, of waiting too.
static inline struct entry start_waiting(enum call call, const void *site, uint64_t now)
{
    if (UNLIKELY(now >= deadline))
        now = end_stretch(site ? place_before_call(slot, call, site) : STATE_WAITING);
    slot->call = call;
    slot->since = now << 1 | 1;
    return (struct entry){now, ENTRY_WAIT};
}

struct entry recorder_enter_blocking(enum call call, const void *site)
{
    if (UNLIKELY(role != ROLE_OWNER))
        return enter_elsewhere();
    role = ROLE_NESTED;
    return start_waiting(call, site, counter_ticks());
}

struct entry recorder_enter_poll(enum call call, const void *site)
{
    if (UNLIKELY(role != ROLE_OWNER))
        return enter_elsewhere();
    role = ROLE_NESTED;

    uint64_t now = counter_ticks();
    enum poll_verdict verdict = polling_judge(now, slot->ns_per_tick);
    if (verdict == POLL_WORKS)
        return (struct entry){now, ENTRY_WORK};
    if (verdict == POLL_EXTENDS_WAIT)
        slot->polling_ticks += now - empty_poll_ticks;
    return start_waiting(call, verdict == POLL_STARTS_WAIT ? site : NULL, now);
}

struct entry recorder_enter_working(void)
{
    if (UNLIKELY(role != ROLE_OWNER))
        return enter_elsewhere();
    role = ROLE_NESTED;
    return (struct entry){counter_ticks(), ENTRY_WORK};
}

static void forget_in_child(void)
{
    if (slot)
        claim_forget(slot);
    slot = NULL;
    role = ROLE_OTHER;
}

static struct slot *starting_slot;

struct entry recorder_enter_init(void)
{
    if (role != ROLE_OTHER || slot)
        return (struct entry){.kind = ENTRY_IGNORED};

    int saved_errno = errno;
    int64_t clock_offset_ns = 0;
    starting_slot = claim_slot(&clock_offset_ns);
    struct entry entry = {.kind = ENTRY_IGNORED};
    if (starting_slot) {
        counter_start(clock_offset_ns);
        if (readlink("/proc/self/exe", starting_slot->executable, SLOT_PATH_BYTES - 1) < 0)
            starting_slot->executable[0] = '\0';
        struct reading now = counter_read();
        starting_slot->head.begun_ns = now.ns;
        starting_slot->head.stage = SLOT_STARTING;
        role = ROLE_NESTED;
        entry = (struct entry){now.ticks, ENTRY_INIT};
    }
    errno = saved_errno;
    return entry;
}

// Returns the calling thread's role from here on.
COLD static enum role begin_running(void)
{
    int saved_errno = errno;
    bool known =
        world_identify(&starting_slot->head) && pthread_atfork(NULL, NULL, forget_in_child) == 0;
    errno = saved_errno;
    if (!known)
        return ROLE_OTHER;

    measured_pid = getpid();
    slot = starting_slot;
    struct reading now = counter_read();
    marks_start(&slot->marks, now.ns);
    set_anchor(now);
    slot->since = now.ticks << 1;
    slot->head.ready_ns = now.ns;
    slot->head.stage = SLOT_RUNNING;
    return ROLE_OWNER;
}

static void leave_other_thread(enum call call, struct entry entry)
{
    struct slot_shared_timer *timer = &slot->other_threads[call];
    atomic_fetch_add_explicit(&timer->ticks, counter_ticks() - entry.ticks, memory_order_relaxed);
    atomic_fetch_add_explicit(&timer->count, 1, memory_order_relaxed);
    role = ROLE_OTHER;
}

// Returns the ticks at which a call of the owning thread ended; 0 for any other call.
static inline uint64_t leave(enum call call, struct entry entry)
{
    if (UNLIKELY(entry.kind == ENTRY_INIT))
        role = begin_running();
    if (UNLIKELY(entry.kind == ENTRY_IGNORED || !slot))
        return 0;
    if (UNLIKELY(entry.kind == ENTRY_OTHER_THREAD)) {
        leave_other_thread(call, entry);
        return 0;
    }

    uint64_t now = counter_ticks();
    if (entry.kind == ENTRY_WAIT) {
        if (UNLIKELY(now >= deadline))
            now = end_stretch(STATE_WAITING);
        slot->since = now << 1;
    }
    slot->timers[call].count++;
    slot->timers[call].ticks += now - entry.ticks;
    empty_poll_ticks = 0;
    role = ROLE_OWNER;
    return now;
}

void recorder_leave_call(enum call call, struct entry entry)
{
    leave(call, entry);
}

void recorder_leave_poll(enum call call, struct entry entry, const int *answer)
{
    uint64_t now = leave(call, entry);
    if (now && entry.kind == ENTRY_WAIT)
        slot->polling_ticks += now - entry.ticks;
    if (now && answer && *answer == 0)
        empty_poll_ticks = now;
}

void recorder_finalized(struct entry entry)
{
    if (entry.kind == ENTRY_IGNORED || !slot)
        return;
    slot->head.ended_ns = counter_read().ns;
    slot->head.stage = SLOT_FINALIZED;
}

// Work after MPI_Finalize still keeps the other ranks' nodes, so a rank ends with its process.
__attribute__((destructor)) static void record_exit(void)
{
    if (!slot || getpid() != measured_pid)
        return;
    slot->head.ended_ns = counter_read().ns;
    slot->head.stage = SLOT_EXITED;
}
