// SPDX-License-Identifier: GPL-2.0-or-later
// This process's slot on the board.
#pragma once

#include "schema/abi/board.h"

struct claim {
    struct slot *slot;
    int64_t clock_offset_ns;
    uint32_t event_cap;
    struct slot_event *events; // NULL if there is no room for them
};

// Claims and maps a slot on the newest board that the environment names and this node has. False
// if there is none, or it is someone else's, full or of another version. A `solo` process
// leaves half of the slots to MPI's ranks.
bool claim_slot(struct claim *claim, bool solo);

// Of the slot that was claimed.
uint32_t claim_index(void);

// Claims and maps a lane on the same board. NULL if there is no room.
struct lane *claim_lane(void);

// For a forked child, which would otherwise keep its parent's rank looking alive.
void claim_forget(struct claim *claim);
