// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/recorder.h"

#include "spank/shim/places.h"
#include "spank/shim/polling.h"
#include "spank/shim/stretch.h"
#include "spank/shim/tracer.h"

// A non-blocking call does not change the rank's state. Where one has been frequent and short, only
// a random sample of about one in eight is timed.
enum { SAMPLING_LEAST_CALLS = 4096, SAMPLING_MOST_MEAN_TICKS = 1024, SAMPLING_MOST_GAP = 15 };

__thread uint32_t gate __attribute__((tls_model("initial-exec")));
struct measured measured;

static struct sampling {
    uint8_t gap;  // the untimed calls before the next timed one
    uint8_t left; // of them
} samplings[CALL_COUNT];

static struct entry enter_elsewhere(uint32_t group_bit)
{
    const struct slot *slot = measured.slot;
    if (gate == GATE_NESTED || !slot)
        return (struct entry){.kind = ENTRY_IGNORED};
    bool owner = gate & GATE_OWNER;
    if (!owner && !(measured.owner_gate & group_bit))
        return (struct entry){.kind = ENTRY_IGNORED};
    gate = GATE_NESTED;
    return owner ? (struct entry){.kind = ENTRY_UNTIMED}
                 : (struct entry){counter_ticks(), ENTRY_OTHER_THREAD};
}

static inline uint64_t enter(enum call call)
{
    gate = GATE_NESTED;
    if (UNLIKELY(measured.event_cap))
        tracer_begin_call(call);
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
    if (UNLIKELY(!(gate & group_bit)))
        return enter_elsewhere(group_bit);
    unsigned place = place_before_call(call, site);
    return start_waiting(call, place, place, enter(call));
}

struct entry recorder_enter_working(enum call call, uint32_t group_bit)
{
    if (UNLIKELY(!(gate & group_bit)))
        return enter_elsewhere(group_bit);
    return (struct entry){enter(call), ENTRY_WORK};
}

struct entry recorder_enter_nonblocking(enum call call)
{
    if (!(gate & 1U << GROUP_NONBLOCKING) || samplings[call].left == 0)
        return recorder_enter_working(call, 1U << GROUP_NONBLOCKING);
    gate = GATE_NESTED;
    samplings[call].left--;
    measured.slot->timers[call].count++;
    measured.slot->empty_poll_ticks = 0;
    return (struct entry){.kind = ENTRY_UNTIMED};
}

struct entry recorder_enter_poll(enum call call, const void *site)
{
    if (UNLIKELY(!(gate & 1U << GROUP_POLL)))
        return enter_elsewhere(1U << GROUP_POLL);

    struct slot *slot = measured.slot;
    uint64_t now = enter(call);
    enum poll_verdict verdict = polling_judge(now, slot->empty_poll_ticks, slot->ns_per_tick);
    if (verdict == POLL_WORKS) {
        slot->polling_since_ns = 0;
        return (struct entry){now, ENTRY_WORK};
    }
    unsigned place = place_before_call(call, site);
    if (verdict == POLL_STARTS_WAIT) {
        slot->polling_since_ns = counter_now_ns();
        return start_waiting(call, place, place, now);
    }
    slot->polling_ticks += now - slot->empty_poll_ticks;
    return start_waiting(call, place, STATE_WAITING, now);
}

static void leave_elsewhere(enum call call, struct entry entry)
{
    if (entry.kind == ENTRY_UNTIMED)
        gate = measured.owner_gate;
    if (entry.kind != ENTRY_OTHER_THREAD)
        return;
    gate = 0;
    if (!measured.slot)
        return;
    struct slot_shared_timer *timer = &measured.slot->other_threads[call];
    atomic_fetch_add_explicit(&timer->ticks, counter_ticks() - entry.ticks, memory_order_relaxed);
    atomic_fetch_add_explicit(&timer->count, 1, memory_order_relaxed);
}

// Returns the ticks at which a timed call of the owning thread ended; 0 for any other call.
static inline uint64_t leave(enum call call, struct entry entry)
{
    struct slot *slot = measured.slot; // gone in a child that the call forked
    if (UNLIKELY((entry.kind != ENTRY_WAIT && entry.kind != ENTRY_WORK) || !slot)) {
        leave_elsewhere(call, entry);
        return 0;
    }

    uint64_t now = counter_ticks();
    if (entry.kind == ENTRY_WAIT)
        now = stretch_change(now, STATE_WAITING, STATE_WORKING);
    slot->timers[call].count++;
    slot->timers[call].ticks += now - entry.ticks;
    slot->empty_poll_ticks = 0;
    if (UNLIKELY(measured.event_cap))
        tracer_end_call();
    gate = measured.owner_gate;
    return now;
}

void recorder_leave(enum call call, struct entry entry)
{
    leave(call, entry);
}

void recorder_leave_nonblocking(enum call call, struct entry entry)
{
    uint64_t now = leave(call, entry);
    if (!now)
        return;
    struct slot_timer *timer = &measured.slot->timers[call];
    struct sampling *sampling = &samplings[call];
    timer->ticks += sampling->gap * (now - entry.ticks);
    bool sampled = timer->count >= SAMPLING_LEAST_CALLS && !measured.event_cap &&
                   timer->ticks < timer->count * SAMPLING_MOST_MEAN_TICKS;
    sampling->gap = sampled ? (uint8_t)(scramble(now) % SAMPLING_MOST_GAP) : 0;
    sampling->left = sampling->gap;
}

void recorder_leave_poll(enum call call, struct entry entry, const int *answer)
{
    uint64_t now = leave(call, entry);
    struct slot *slot = measured.slot;
    if (!slot || (!now && entry.kind != ENTRY_OTHER_THREAD))
        return;
    if (entry.kind == ENTRY_WAIT)
        slot->polling_ticks += now - entry.ticks;
    if (!answer || *answer != 0) { // it only has to change, so threads may race
        uint64_t found = atomic_load_explicit(&slot->found_polls, memory_order_relaxed);
        atomic_store_explicit(&slot->found_polls, found + 1, memory_order_relaxed);
    } else if (now) {
        slot->empty_poll_ticks = now;
    }
}
