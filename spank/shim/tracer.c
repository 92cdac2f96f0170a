// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/tracer.h"

static THREAD_LOCAL struct {
    enum call call;
    uint32_t event;
    uint64_t events_seen; // just after it began
} last;

uint32_t tracer_begin(unsigned name, int64_t begin_ns)
{
    uint64_t index = measured.slot->events_seen;
    bool kept = measured.events && index < measured.event_cap;
    if (kept)
        measured.events[index] = (struct slot_event){begin_ns, 0, name, measured.depth};
    atomic_signal_fence(memory_order_release); // a killed rank leaves no half of an event
    measured.slot->events_seen++;
    return kept ? (uint32_t)index : NO_EVENT;
}

void tracer_end(uint32_t event)
{
    if (event != NO_EVENT)
        measured.events[event].end_ns = counter_now_ns();
}

void tracer_begin_call(enum call call, uint64_t empty_poll_ticks)
{
    enum { SAME_SERIES_NS = 10 * 1000 };
    const struct slot *slot = measured.slot;
    bool close = (double)(counter_ticks() - empty_poll_ticks) * slot->ns_per_tick < SAME_SERIES_NS;
    if (call == last.call && slot->events_seen == last.events_seen && empty_poll_ticks && close)
        return;
    last.call = call;
    last.event = tracer_begin(call, counter_now_ns());
    last.events_seen = slot->events_seen;
}

void tracer_end_call(void)
{
    tracer_end(last.event);
}
