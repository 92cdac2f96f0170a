// SPDX-License-Identifier: GPL-2.0-or-later
// One rank, from a copy of its slot. The user wrote the slot, so nothing in it is trusted.
#pragma once

#include "schema/abi/board.h"
#include "schema/record/part.h"

// Fills in a rank's identity and times. `gone_ns` is when it was found dead, or else when its step
// ended. False if the head is not that of a rank that left MPI_Init within the part's time.
bool rank_outline(const struct slot_head *head, const struct part *part, int64_t gone_ns,
                  struct part_rank *rank);

// The mark state of the stretch of work that a rank ended in.
enum { STATE_LAST_STRETCH = STATE_FIRST_REGION + SLOT_REGIONS };

// Whether a slot is safe to pass to the functions below. It looks at nothing from the marks on.
bool rank_is_sound(const struct slot *slot);

// Whether the rank waits at a time, in a call or by polling; and since when it has, or has not.
bool rank_waits(const struct slot *slot, int64_t now_ns, int64_t *since_ns);

// The mark state of where it waits, or else of where it was last seen.
unsigned rank_last_state(const struct slot *slot, bool waiting);

int64_t rank_timer_ns(const struct slot *slot, uint64_t ticks);

// Adds to a total, which stops short of what a part cannot hold.
void rank_add_call(struct part_call *call, uint64_t count, int64_t ns);

// A string in the slot's text, which need be neither ended nor UTF-8.
const char *rank_text(const struct slot *slot, uint32_t start, size_t *size);

// Marks the stretch that the rank ended in, thins its marks to `level`, fills in the rest of
// `rank` and adds its timers to `calls`. False, with nothing added, if the slot makes no sense.
bool rank_complete(struct slot *slot, unsigned level, struct part_rank *rank,
                   struct part_call calls[CALL_COUNT]);

// A place with no name, in the object whose path starts there in the slot's text.
struct part_place rank_site(const struct slot *slot, uint32_t text, uint64_t offset,
                            struct part *part);

// The place that a slot means by a mark state. False if there is none.
bool rank_place(const struct slot *slot, unsigned state, struct part *part,
                struct part_place *place);
