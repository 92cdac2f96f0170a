// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/stretch.h"

#include "spank/shim/sampler.h"

static void set_deadlines(struct reading now)
{
    struct slot *slot = measured.slot;
    slot->ns_per_tick = counter_ns_per_tick(now);
    int64_t ahead_ns = marks_next_instant(&slot->marks) - now.ns;
    if (ahead_ns > ANCHOR_LIFE_NS)
        ahead_ns = ANCHOR_LIFE_NS;
    measured.deadline =
        now.ticks + (ahead_ns > 0 ? (uint64_t)((double)ahead_ns / slot->ns_per_tick) : 0);
    measured.region_deadline = measured.deadline;
}

static void set_anchor(struct reading now)
{
    measured.slot->anchor_ticks = now.ticks;
    measured.slot->anchor_ns = now.ns;
    set_deadlines(now);
}

void stretch_start(struct reading now)
{
    marks_start(&measured.slot->marks, now.ns);
    set_anchor(now);
    measured.slot->since = now.ticks << 2 | STATE_WORKING;
}

static void mark_end(unsigned state, struct reading end)
{
    struct slot *slot = measured.slot;
    marks_end_stretch(&slot->marks, state, slot->region, slot_since_ns(slot), end.ns);
    set_anchor(end);
    sampler_visit(&rank_sampler);
}

uint64_t stretch_mark_end(unsigned state)
{
    struct reading now = counter_read();
    mark_end(state, now);
    return now.ticks;
}

void stretch_change_at(uint64_t ticks, unsigned state, unsigned next)
{
    struct slot *slot = measured.slot;
    if (ticks < slot->since >> 2)
        ticks = slot->since >> 2;
    if (ticks >= measured.deadline) {
        struct reading now = counter_read();
        double ago_ns = (double)(int64_t)(now.ticks - ticks) * counter_ns_per_tick(now);
        int64_t ns = now.ns - (int64_t)ago_ns;
        int64_t since_ns = slot_since_ns(slot);
        mark_end(state, (struct reading){ticks, ns > since_ns ? ns : since_ns});
    }
    slot->since = ticks << 2 | next;
}

struct stretch stretch_present(void)
{
    const struct slot *slot = measured.slot;
    return (struct stretch){slot->since, {slot->anchor_ticks, slot->anchor_ns}};
}

void stretch_go_back(struct stretch stretch)
{
    struct slot *slot = measured.slot;
    slot->since = stretch.since;
    slot->anchor_ticks = stretch.anchor.ticks;
    slot->anchor_ns = stretch.anchor.ns;
    marks_erase_from(&slot->marks, slot_since_ns(slot));
    measured.deadline = 0;
    measured.region_deadline = 0;
}

void stretch_mark_so_far(void)
{
    struct slot *slot = measured.slot;
    struct reading now = counter_read();
    if (slot_state(slot) == STATE_WORKING)
        marks_extend(&slot->marks, slot->region, slot_since_ns(slot), now.ns);
    set_deadlines(now);
    measured.deadline = 0; // the stretch's end has these marks to complete
    sampler_visit(&rank_sampler);
}
