// SPDX-License-Identifier: GPL-2.0-or-later
// What decides a step's share of its node and of the node's energy.
#pragma once

#include <slurm/spank.h>

#include "schema/abi/ticket.h"

// Fills in the ticket's part of that. What a user can choose counts only among their job's steps.
void node_share_note(spank_t spank, struct ticket *ticket);
