// SPDX-License-Identifier: GPL-2.0-or-later
// Gathers where the threads of one run on one node used their CPU time.
#pragma once

#include "schema/abi/board.h"
#include "schema/record/part.h"

struct spot_counter;

struct spot_counter *spot_counter_new(struct part *part);

// Adds the piece's next worker. Its spots name objects by its rank's slot.
void spot_counter_add(struct spot_counter *counter, const struct slot *slot,
                      const struct spots *spots);

// Gives the piece the spots in which any one worker spent the most, and frees the counter.
void spot_counter_finish(struct spot_counter *counter, struct piece *piece);
