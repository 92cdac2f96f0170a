// SPDX-License-Identifier: GPL-2.0-or-later
// One rank, from a copy of its slot. The user wrote the slot, so nothing in it is trusted.
#pragma once

#include "schema/board.h"
#include "schema/part.h"

// Fills in a rank's identity and times. `gone_ns` is when it was found dead, or else when its step
// ended. False if the head is not that of a rank that left MPI_Init within the part's time.
bool rank_outline(const struct slot_head *head, const struct part *part, int64_t gone_ns,
                  struct part_rank *rank);

// The mark state of the stretch of work that a rank ended in.
enum { STATE_LAST_STRETCH = STATE_FIRST_PLACE + SLOT_PLACES };

// Marks the stretch that the rank ended in, thins its marks to `level`, fills in the rest of
// `rank` and adds its timers to `calls`. False, with nothing added, if the slot makes no sense.
bool rank_complete(struct slot *slot, unsigned level, struct part_rank *rank,
                   struct part_call calls[CALL_COUNT]);

// The place that a completed slot means by a mark state. False if there is none.
bool rank_place(const struct slot *slot, unsigned state, struct part *part,
                struct part_place *place);
