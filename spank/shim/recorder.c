// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/recorder.h"

#include "spank/shim/places.h"
#include "spank/shim/polling.h"
#include "spank/shim/stretch.h"
#include "spank/shim/threads.h"
#include "spank/shim/tracer.h"

// A non-blocking call does not change the rank's state. Where one has been frequent and short, only
// a random sample of about one in eight is timed.
enum { SAMPLING_LEAST_CALLS = 4096, SAMPLING_MOST_MEAN_TICKS = 1024, SAMPLING_MOST_GAP = 15 };

THREAD_LOCAL uint32_t gate;
struct measured measured;

static struct sampling {
    uint8_t gap;  // the untimed calls before the next timed one
    uint8_t left; // of them
} samplings[CALL_COUNT];

static struct polling polling;

static inline bool takes_fast_path(uint32_t group_bit)
{
    return !UNLIKELY(!(gate & group_bit)) && begin_alone();
}

static inline uint64_t enter(enum call call)
{
    gate = GATE_NESTED;
    if (UNLIKELY(measured.event_cap))
        tracer_begin_call(call, measured.slot->empty_poll_ticks);
    return counter_ticks();
}

// `ending` is the state of the stretch before the wait.
static inline struct entry start_waiting(enum call call, unsigned site, unsigned ending,
                                         uint64_t now)
{
    now = stretch_change(now, ending, STATE_WAITING);
    measured.slot->call = (uint16_t)call;
    measured.slot->site = (uint16_t)site;
    return (struct entry){now, ENTRY_WAIT};
}

struct entry recorder_enter_blocking(enum call call, uint32_t group_bit, const void *site)
{
    if (!takes_fast_path(group_bit))
        return threads_enter(call, group_bit, site);
    unsigned place = place_before_call(call, site);
    return start_waiting(call, place, place, enter(call));
}

struct entry recorder_enter_working(enum call call, uint32_t group_bit)
{
    if (!takes_fast_path(group_bit))
        return threads_enter(call, group_bit, NULL);
    return (struct entry){enter(call), ENTRY_WORK};
}

struct entry recorder_enter_nonblocking(enum call call)
{
    if (!takes_fast_path(1U << GROUP_NONBLOCKING))
        return threads_enter(call, 1U << GROUP_NONBLOCKING, NULL);
    if (samplings[call].left == 0)
        return (struct entry){enter(call), ENTRY_WORK};
    gate = GATE_NESTED;
    samplings[call].left--;
    measured.slot->timers[call].count++;
    measured.slot->empty_poll_ticks = 0;
    return (struct entry){.kind = ENTRY_UNTIMED};
}

struct entry recorder_enter_poll(enum call call, const void *site)
{
    if (!takes_fast_path(1U << GROUP_POLL))
        return threads_enter(call, 1U << GROUP_POLL, site);

    struct slot *slot = measured.slot;
    uint64_t now = enter(call);
    enum poll_verdict verdict =
        polling_judge(&polling, now, slot->empty_poll_ticks, slot->ns_per_tick);
    if (verdict == POLL_WORKS) {
        slot->polling_since_ns = 0;
        return (struct entry){now, ENTRY_WORK};
    }
    unsigned place = place_before_call(call, site);
    if (verdict == POLL_STARTS_WAIT) {
        slot->polling_since_ns = counter_now_ns();
        return start_waiting(call, place, place, now);
    }
    if (verdict == POLL_STARTED_WAIT) {
        stretch_change_at(slot->empty_poll_ticks, place, STATE_WAITING);
        slot->polling_since_ns = slot_since_ns(slot);
    }
    slot->polling_ticks += now - slot->empty_poll_ticks;
    return start_waiting(call, place, STATE_WAITING, now);
}

static void leave_shared(struct entry entry, bool empty_poll)
{
    if (entry.kind == ENTRY_THREADS)
        threads_leave(empty_poll);
}

// False too in a child that the call forked, and for a call that a jump within it has ended.
static inline bool is_timed(struct entry entry)
{
    return !UNLIKELY((entry.kind != ENTRY_WAIT && entry.kind != ENTRY_WORK) || gate != GATE_NESTED);
}

// Returns the ticks at which the call ended.
static inline uint64_t stop_timer(enum call call, struct entry entry)
{
    struct slot *slot = measured.slot;
    uint64_t now = counter_ticks();
    if (entry.kind == ENTRY_WAIT)
        now = stretch_change(now, STATE_WAITING, STATE_WORKING);
    slot->timers[call].count++;
    slot->timers[call].ticks += now - entry.ticks;
    slot->empty_poll_ticks = 0;
    if (UNLIKELY(measured.event_cap))
        tracer_end_call();
    return now;
}

static inline void leave(void)
{
    gate = measured.owner_gate;
    end_alone();
}

void recorder_leave(enum call call, struct entry entry)
{
    if (!is_timed(entry)) {
        leave_shared(entry, false);
        return;
    }
    stop_timer(call, entry);
    leave();
}

void recorder_leave_nonblocking(enum call call, struct entry entry)
{
    if (entry.kind == ENTRY_UNTIMED) {
        leave();
        return;
    }
    if (!is_timed(entry)) {
        leave_shared(entry, false);
        return;
    }
    uint64_t now = stop_timer(call, entry);
    struct slot_timer *timer = &measured.slot->timers[call];
    struct sampling *sampling = &samplings[call];
    timer->ticks += sampling->gap * (now - entry.ticks);
    bool sampled = timer->count >= SAMPLING_LEAST_CALLS && !measured.event_cap &&
                   timer->ticks < timer->count * SAMPLING_MOST_MEAN_TICKS;
    sampling->gap = sampled ? (uint8_t)(scramble(now) % SAMPLING_MOST_GAP) : 0;
    sampling->left = sampling->gap;
    leave();
}

void recorder_leave_poll(enum call call, struct entry entry, const int *answer)
{
    struct slot *slot = measured.slot;
    if (entry.kind == ENTRY_IGNORED || !slot)
        return;
    bool empty = answer && *answer == 0;
    if (!empty) { // it only has to change, so threads may race
        uint64_t found = atomic_load_explicit(&slot->found_polls, memory_order_relaxed);
        atomic_store_explicit(&slot->found_polls, found + 1, memory_order_relaxed);
    }
    if (!is_timed(entry)) {
        leave_shared(entry, empty);
        return;
    }
    uint64_t now = stop_timer(call, entry);
    if (entry.kind == ENTRY_WAIT)
        slot->polling_ticks += now - entry.ticks;
    if (empty)
        slot->empty_poll_ticks = now;
    leave();
}

// Only a wait leaves its start in the slot, so any other call of the owner's goes uncounted.
void recorder_escape(void)
{
    struct slot *slot = measured.slot;
    if (!slot || threads_escape() || gate != GATE_NESTED)
        return;
    if (measured.busy && slot_state(slot) == STATE_WAITING)
        stop_timer(slot->call, (struct entry){slot->since >> 2, ENTRY_WAIT});
    else if (measured.event_cap)
        tracer_end_call();
    leave();
}
