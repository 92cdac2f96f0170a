// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/threads.h"

#include "spank/shim/polling.h"
#include "spank/shim/shared_slot.h"
#include "spank/shim/team.h"
#include "spank/shim/tracer.h"

static THREAD_LOCAL struct {
    struct thread thread;
    bool in_call;
    bool traced;
    enum call call;
    uint64_t entered_ticks;    // 0 for a call that is not measured
    uint64_t empty_poll_ticks; // as in the slot, for this thread
    struct polling polling;
} self;

// A thread that gave up polling is known to have done so only at its next call.
static void follow_waits(enum call call, const void *site, uint64_t now)
{
    enum poll_verdict verdict = site ? POLL_STARTS_WAIT : POLL_WORKS;
    if (call_group(call) == GROUP_POLL)
        verdict =
            polling_judge(&self.polling, now, self.empty_poll_ticks, measured.slot->ns_per_tick);
    if (verdict == POLL_EXTENDS_WAIT)
        return;
    if (self.thread.waits)
        shared_slot_end_wait(&self.thread, self.empty_poll_ticks);
    if (verdict != POLL_WORKS)
        shared_slot_begin_wait(&self.thread, call, site, now);
    else
        shared_slot_note_call(&self.thread);
}

struct entry threads_enter(enum call call, uint32_t group_bit, const void *site)
{
    if (gate == GATE_NESTED || !measured.slot)
        return (struct entry){.kind = ENTRY_IGNORED};
    self.thread.owner = gate & GATE_OWNER;
    self.traced = false;
    self.in_call = true;
    gate = GATE_NESTED;
    if (measured.owner_gate & group_bit) {
        self.call = call;
        self.entered_ticks = counter_ticks();
        follow_waits(call, site, self.entered_ticks);
        if (member.seat && site && call_group(call) != GROUP_POLL) {
            measured.slot->team.uses_mpi |= member.seat != seats;
            team_wait(call, site);
        }
        self.traced =
            measured.event_cap && thread_leads(&self.thread) && shared_slot_lock(&self.thread);
    }
    if (self.traced) {
        tracer_begin_call(call, self.empty_poll_ticks);
        shared_slot_unlock();
    }
    return (struct entry){.kind = ENTRY_THREADS};
}

static void record_call(bool empty_poll)
{
    uint64_t now = counter_ticks();
    struct slot_shared_timer *timer = &measured.slot->other_threads[self.call];
    atomic_fetch_add_explicit(&timer->ticks, now - self.entered_ticks, memory_order_relaxed);
    atomic_fetch_add_explicit(&timer->count, 1, memory_order_relaxed);
    self.empty_poll_ticks = empty_poll ? now : 0;
    if (self.thread.waits && !empty_poll)
        shared_slot_end_wait(&self.thread, now);
    team_resume();
    if (self.traced)
        tracer_end_call();
}

bool threads_leave(bool empty_poll)
{
    if (!self.in_call)
        return false;
    if (self.entered_ticks && measured.slot) // gone in a child that the call forked
        record_call(empty_poll);
    self.entered_ticks = 0;
    gate = self.thread.owner ? measured.owner_gate : 0;
    self.in_call = false;
    return true;
}

bool threads_escape(void)
{
    shared_slot_abandon(&self.thread);
    return threads_leave(false);
}

bool threads_hold(void)
{
    if (gate == GATE_NESTED || !measured.slot)
        return false;
    self.thread.owner = gate & GATE_OWNER;
    if (self.thread.waits)
        shared_slot_end_wait(&self.thread, self.empty_poll_ticks);
    self.empty_poll_ticks = 0;
    return shared_slot_hold(&self.thread);
}

void threads_release(void)
{
    shared_slot_release();
}
