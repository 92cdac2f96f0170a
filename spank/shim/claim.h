// SPDX-License-Identifier: GPL-2.0-or-later
// This process's slot on the board.
#pragma once

#include "schema/board.h"

// Claims and maps a slot. NULL if the board is missing, someone else's, full or of another version.
struct slot *claim_slot(int64_t *clock_offset_ns);

// For a forked child, which would otherwise keep its parent's rank looking alive.
void claim_forget(struct slot *slot);
