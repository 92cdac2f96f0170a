// SPDX-License-Identifier: GPL-2.0-or-later
// Lost time by exact interval arithmetic, for a run whose ranks' intervals are all known.
#pragma once

#include "reporter/timeline/detail.h"
#include "reporter/timeline/rank_intervals.h"

// Puts the split and the blame into the run and, unless it is NULL, into the detail. `ranks` holds
// struct rank_intervals, and `places` their struct part_place.
void sweep(const GArray *ranks, const GArray *places, struct run *run, struct detail *detail);
