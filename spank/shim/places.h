// SPDX-License-Identifier: GPL-2.0-or-later
// The places at which this rank has been seen working.
#pragma once

#include "schema/board.h"

// The mark state for the code that leads up to a call site; STATE_WORKING once the slot is full.
unsigned place_before_call(struct slot *slot, enum call call, const void *site);
