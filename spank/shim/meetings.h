// SPDX-License-Identifier: GPL-2.0-or-later
// Counts the rank's meetings, from which the merge learns how the nodes' clocks differ.
#pragma once

#include "spank/shim/measured.h"
#include "spank/shim/recorder.h"

enum { KNOWN_COMMUNICATORS = 16, MEETING_MOST_ELEMENTS = 1024 };

extern struct communicator {
    uint32_t handle; // its low half, as the rest of an argument's word may hold anything
    enum { SPAN_UNKNOWN, SPAN_WORLD, SPAN_OTHER } span;
} communicators[KNOWN_COMMUNICATORS] __attribute__((visibility("hidden")));

COLD void meetings_learn(struct communicator *known, uintptr_t argument, bool fortran);
COLD void meetings_note_due(struct entry entry);

// Other ranks may have made this call on the thread that counts, so the numbers no longer agree.
COLD void meetings_stop(void);

// A handle that was freed may be given out again.
void meetings_forget_communicators(void);

// After a barrier, or an allreduce of some elements, that has succeeded.
ALWAYS_INLINE void meetings_note(uintptr_t argument, bool fortran, int elements, struct entry entry)
{
    if (entry.kind == ENTRY_IGNORED || elements < 1 || elements > MEETING_MOST_ELEMENTS)
        return;
    if (UNLIKELY(!(gate & GATE_OWNER))) {
        meetings_stop();
        return;
    }
    uint32_t handle = fortran ? *(const uint32_t *)argument : (uint32_t)argument;
    struct communicator *known = &communicators[(handle * 0x9e3779b1U) >> 28];
    if (UNLIKELY(known->handle != handle || known->span == SPAN_UNKNOWN)) {
        known->handle = handle;
        meetings_learn(known, argument, fortran);
    }
    struct meetings *meetings = &measured.slot->meetings;
    if (known->span != SPAN_WORLD)
        return;
    if (UNLIKELY(meetings->count == meetings->due))
        meetings_note_due(entry);
    else
        meetings->count++;
}
