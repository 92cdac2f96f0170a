// SPDX-License-Identifier: GPL-2.0-or-later
// The part that a node would have made of traced ranks, for the merge to take like any other.
#pragma once

#include "reporter/timeline/rank_intervals.h"

// `ranks` holds struct traced_rank in order of rank, `intervals` the struct rank_intervals of each,
// and `places` their struct part_place. The part is for memory only: it may pass the limits of a
// stored one, and its names live in the traces.
struct part *traced_part(const GPtrArray *ranks, const GArray *intervals, const GArray *places);
