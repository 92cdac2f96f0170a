// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/regions.h"

#include "spank/shim/places.h"
#include "spank/shim/stretch.h"
#include "spank/shim/threads.h"
#include "spank/shim/tracer.h"

enum { MOST_DEPTH = 64 };

// What is nested deeper is part of the deepest of these.
static struct open_region {
    uint64_t begun_ticks; // 0 if it began in a pause
    uint32_t event;
    uint16_t index;
    uint16_t outer; // the slot's region before it
    bool kernel;
} stack[MOST_DEPTH];

ALWAYS_INLINE void begin(const char *name, bool kernel)
{
    if (UNLIKELY(measured.depth >= MOST_DEPTH)) {
        measured.depth++;
        return;
    }

    bool counted = measured.owner_gate & GATE_REGIONS;
    uint64_t now = counter_ticks();
    unsigned index = place_of_region(name ? name : "", kernel);
    bool traced = UNLIKELY(measured.event_cap) && counted;
    stack[measured.depth] = (struct open_region){
        .begun_ticks = counted ? now : 0,
        .event = traced ? tracer_begin(CALL_COUNT + index, counter_now_ns()) : NO_EVENT,
        .index = (uint16_t)index,
        .outer = measured.slot->region,
        .kernel = kernel,
    };
    measured.depth++;
    stretch_change_region(now, STATE_FIRST_REGION + index);
}

ALWAYS_INLINE void end(bool kernel)
{
    // Its beginning may have come before MPI_Init.
    if (UNLIKELY(measured.depth == 0))
        return;
    if (UNLIKELY(measured.depth > MOST_DEPTH)) {
        measured.depth--;
        return;
    }
    const struct open_region *open = &stack[measured.depth - 1];
    if (UNLIKELY(open->kernel != kernel))
        return;

    uint64_t now = counter_ticks();
    struct slot_timer *timer = &measured.slot->regions[open->index].timer;
    if (open->begun_ticks) {
        timer->count++;
        timer->ticks += now - open->begun_ticks;
    }
    if (UNLIKELY(open->event != NO_EVENT))
        tracer_end(open->event);
    measured.depth--;
    stretch_change_region(now, open->outer);
}

COLD static void change_among_threads(bool begins, const char *name, bool kernel)
{
    if (!threads_hold())
        return;
    begins ? begin(name, kernel) : end(kernel);
    threads_release();
}

// Only the owner's regions are followed.
ALWAYS_INLINE void change(bool begins, const char *name, bool kernel)
{
    if (UNLIKELY(!(gate & GATE_OWNER)))
        return;
    if (!begin_alone()) {
        change_among_threads(begins, name, kernel);
        return;
    }
    begins ? begin(name, kernel) : end(kernel);
    end_alone();
}

void workviz_region_begin(const char *name, bool kernel)
{
    change(true, name, kernel);
}

void workviz_region_end(bool kernel)
{
    change(false, NULL, kernel);
}
