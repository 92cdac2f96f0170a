// SPDX-License-Identifier: GPL-2.0-or-later
// How a step's time divides among the classes, slice by slice.
#pragma once

#include "reporter/analysis/run.h"

// Wall times. What they leave of a slice is outside any run. Runs side by side share the wall time
// by their ranks.
struct slice {
    double startup_seconds;
    double seconds[MOMENT_CLASS_COUNT];
    double lost_share_seconds; // the lost time, times the share of ranks that waited in it
    double working_seconds;    // the time after start-up, times the share of ranks that worked
};

// The ranks alive halfway through a run: its own and those of the runs beside it.
double timeline_ranks_beside(const GPtrArray *runs, const struct run *run);

// A run's share of the wall time while it lasts.
double timeline_weight(const GPtrArray *runs, const struct run *run);

// Cuts a span into `count` equal slices, for the caller to free. The runs must be whole and
// counted.
struct slice *timeline_slices(const GPtrArray *runs, int64_t from_ns, int64_t to_ns, size_t count);
