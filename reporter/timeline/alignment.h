// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/model/traced_rank.h"

// Moves struct traced_rank, whose clocks each count from their own start, to one clock on which the
// first starts at 0: each by its median offset at the ends of collective calls. False, with none
// moved, if they share no such call.
bool align_clocks(const GPtrArray *ranks);
