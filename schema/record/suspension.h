// SPDX-License-Identifier: GPL-2.0-or-later
// A rank's timers run on while its step is suspended. This takes that time out again.
#pragma once

#include "schema/abi/board.h"
#include "schema/record/part.h"

// For a rank that rank_complete has accepted, with the marks that it left and the calls that it
// added to. `suspensions` are a part's.
void suspension_discount(const GArray *suspensions, const struct slot *slot, struct part_rank *rank,
                         struct part_call calls[CALL_COUNT]);
