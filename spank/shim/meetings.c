// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/meetings.h"

#include <string.h>

#include "spank/shim/world.h"

struct communicator communicators[KNOWN_COMMUNICATORS];

static atomic_bool stopped;

void meetings_learn(struct communicator *known, uintptr_t argument, bool fortran)
{
    bool spans = world_size_of(argument, fortran) == measured.slot->head.world_size;
    known->span = spans ? SPAN_WORLD : SPAN_OTHER;
}

void meetings_note_due(struct entry entry)
{
    struct slot *slot = measured.slot;
    struct reading now = counter_read();
    double rate = counter_ns_per_tick(now);
    uint64_t left_ticks = slot->since >> 2;
    int64_t entered_ns = now.ns - (int64_t)((double)(now.ticks - entry.ticks) * rate);
    int64_t left_ns = now.ns - (int64_t)((double)(int64_t)(now.ticks - left_ticks) * rate);
    meetings_keep(&slot->meetings, entered_ns, entry.kind == ENTRY_WAIT && !stopped ? left_ns : 0,
                  slot->site);
}

void meetings_stop(void)
{
    stopped = true;
}

void meetings_forget_communicators(void)
{
    memset(communicators, 0, sizeof communicators);
}
