// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/shared_slot.h"

#include <sched.h>

#include "schema/abi/instant.h"
#include "spank/shim/places.h"
#include "spank/shim/stretch.h"

// Far longer than a store takes to reach the other processors.
enum { STORES_ARRIVE_NS = 200 * 1000 };

static const struct thread *_Atomic locked_by;

struct saved_work {
    struct stretch stretch;
    uint64_t waited_ticks;
};

static struct {
    const struct thread *_Atomic lead;
    atomic_uint waiters;
    bool shared; // the owner no longer writes the slot without holding it
    bool lead_waits;
    bool lead_overlaps; // it has been seen to work while others waited
    // The wait in progress. Once the lead overlaps, the slot shows others' only when they end.
    bool waiting;
    uint64_t from_ticks;
    unsigned place;
    struct saved_work lead_work; // the stretch of work that followed the lead's last call
    struct saved_work last_work; // and the one before the wait in progress
    bool interrupted;            // the lead's work has been, by waits of next to no length
} rank;

// If a signal handler stops the thread that has the lock, the others time out once, and not again.
bool shared_slot_lock(const struct thread *thread)
{
    static atomic_bool stuck;
    int64_t deadline_ns = 0;
    for (;;) {
        const struct thread *other = NULL;
        if (atomic_compare_exchange_strong(&locked_by, &other, thread)) {
            atomic_store_explicit(&stuck, false, memory_order_relaxed);
            return true;
        }
        int64_t now_ns = counter_now_ns();
        deadline_ns = deadline_ns ? deadline_ns : now_ns + NS_PER_SECOND;
        if (other == thread || stuck || now_ns > deadline_ns) {
            stuck = true;
            return false;
        }
        sched_yield();
    }
}

void shared_slot_unlock(void)
{
    atomic_store_explicit(&locked_by, NULL, memory_order_release);
}

static void save_work(struct saved_work *work)
{
    if (slot_state(measured.slot) != STATE_WAITING)
        *work = (struct saved_work){stretch_present(), measured.slot->threads_ticks};
}

static uint64_t waited_since(struct saved_work work)
{
    return measured.slot->threads_ticks - work.waited_ticks;
}

static void take_back_waits(struct saved_work work)
{
    if (slot_state(measured.slot) != STATE_WAITING && waited_since(work) == 0)
        return;
    stretch_go_back(work.stretch);
    measured.slot->threads_ticks = work.waited_ticks;
}

// The owner marks itself busy without a fence, which would slow every program's calls. So that mark
// is believed only some time after the request to share. False while the owner is in a call.
static bool share(void)
{
    if (rank.shared)
        return true;
    if (!atomic_exchange(&measured.sharing, true))
        for (int64_t end_ns = counter_now_ns() + STORES_ARRIVE_NS; counter_now_ns() < end_ns;)
            continue;
    if (atomic_load(&measured.busy))
        return false;
    measured.slot->polling_since_ns = 0;
    measured.slot->empty_poll_ticks = 0;
    save_work(&rank.lead_work);
    rank.last_work = rank.lead_work;
    rank.shared = true;
    return true;
}

static void show_wait(enum call call)
{
    struct slot *slot = measured.slot;
    if (slot_state(slot) == STATE_WORKING) {
        save_work(&rank.last_work);
        stretch_change_at(rank.from_ticks, rank.place, STATE_WAITING);
    }
    slot->call = (uint16_t)call;
    slot->site = (uint16_t)rank.place;
}

static void finish_wait(uint64_t at)
{
    struct slot *slot = measured.slot;
    if (slot_state(slot) == STATE_WORKING)
        stretch_change_at(rank.from_ticks, rank.place, STATE_WAITING);
    if (slot_state(slot) != STATE_WAITING)
        return;
    uint64_t since = slot->since;
    stretch_change_at(at, STATE_WAITING, STATE_WORKING);
    slot->threads_ticks += (slot->since - since) >> 2;
}

bool thread_leads(const struct thread *thread)
{
    return thread->owner || rank.lead == thread;
}

// The lead, or a thread that takes its place, makes a call while the others wait.
static void overlap(const struct thread *thread, uint64_t now)
{
    bool again = rank.lead == thread && rank.lead_overlaps;
    take_back_waits(again ? rank.lead_work : rank.last_work);
    rank.lead_overlaps = true;
    rank.lead_waits = false;
    rank.from_ticks = now;
}

// A thread that sends a heartbeat would cut up the lead's work, and give it its own call site.
// Just once, such waits are more likely those of a late rank whose lead has handed the work over.
static void ignore_interruptions(uint64_t now)
{
    uint64_t waited = waited_since(rank.lead_work);
    if (waited == 0 || waited * 100 > now - (rank.lead_work.stretch.since >> 2))
        return;
    if (rank.interrupted)
        take_back_waits(rank.lead_work);
    rank.interrupted = true;
}

// A thread that only listens for messages makes none of these.
static bool is_leading_call(enum call call)
{
    return call_group(call) == GROUP_COLLECTIVE || call_group(call) == GROUP_COLLECTIVE_IO ||
           call == CALL_Sendrecv || call == CALL_Sendrecv_replace || call == CALL_Waitall;
}

static bool takes_lead(const struct thread *thread, enum call call)
{
    return thread_leads(thread) ||
           (is_leading_call(call) && !rank.lead_waits && !rank.lead_overlaps);
}

void shared_slot_begin_wait(struct thread *thread, enum call call, const void *site, uint64_t now)
{
    if (!shared_slot_lock(thread))
        return;
    bool leads = share() && takes_lead(thread, call);
    if (leads) {
        if (rank.waiting)
            overlap(thread, now);
        else if (rank.lead == thread)
            ignore_interruptions(now);
        else
            rank.lead_overlaps = false;
        atomic_store_explicit(&rank.lead, thread, memory_order_relaxed);
        rank.lead_waits = true;
    }
    if (leads || !rank.waiting) {
        rank.waiting = true;
        rank.from_ticks = now;
        rank.place = rank.shared ? place_before_call(call, site) : STATE_WORKING;
        if (rank.shared && (leads || !rank.lead_overlaps))
            show_wait(call);
    }
    thread->waits = true;
    rank.waiters++;
    shared_slot_unlock();
}

void shared_slot_end_wait(struct thread *thread, uint64_t at)
{
    bool locked = shared_slot_lock(thread);
    thread->waits = false;
    bool others = --rank.waiters > 0;
    if (!locked)
        return;
    bool leads = rank.lead == thread && rank.lead_waits;
    if (leads || !others) {
        if (share() && rank.waiting)
            finish_wait(at);
        rank.waiting = others;
        rank.lead_waits = false;
        rank.from_ticks = at;
        rank.place = STATE_WORKING;
    }
    save_work(&rank.last_work);
    if (leads)
        save_work(&rank.lead_work);
    shared_slot_unlock();
}

void shared_slot_note_call(const struct thread *thread)
{
    if (rank.waiters > 0 && thread_leads(thread) && shared_slot_hold(thread))
        shared_slot_release();
}

bool shared_slot_hold(const struct thread *thread)
{
    if (!shared_slot_lock(thread))
        return false;
    if (thread->owner && !measured.sharing)
        return true;
    if (!share()) {
        shared_slot_unlock();
        return false;
    }
    if (thread_leads(thread) && rank.waiting) {
        uint64_t now = counter_ticks();
        uint64_t since = measured.slot->since;
        overlap(thread, now);
        atomic_store_explicit(&rank.lead, thread, memory_order_relaxed);
        if (measured.slot->since != since) // or each later call would mark it all again
            stretch_change_at(now, STATE_WORKING, STATE_WORKING);
    }
    return true;
}

void shared_slot_release(void)
{
    save_work(&rank.lead_work);
    save_work(&rank.last_work);
    shared_slot_unlock();
}

void shared_slot_abandon(const struct thread *thread)
{
    if (locked_by == thread)
        shared_slot_unlock();
}
