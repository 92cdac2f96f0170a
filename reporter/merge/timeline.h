// SPDX-License-Identifier: GPL-2.0-or-later
// How a step's time divides among the classes, slice by slice.
#pragma once

#include "reporter/merge/run.h"

// Wall times. What they leave of a slice is outside any run. Runs side by side share the wall time
// by their ranks.
struct slice {
    double startup_seconds;
    double seconds[MOMENT_CLASS_COUNT];
    double lost_share_seconds; // the lost time, times the share of ranks that waited in it
    double working_seconds;    // the time after start-up, times the share of ranks that worked
};

// Slices of any lengths. Times that are doubles are counted from the origin.
struct timeline {
    int64_t origin_ns;
    size_t count;
    double *edges_ns; // count + 1, rising
    struct slice *slices;
};

// The slice that holds a time, or the nearest.
size_t timeline_find(const struct timeline *timeline, double time_ns);

// The seconds of an interval that are in a slice; not positive if there are none.
double timeline_overlap(const struct timeline *timeline, size_t index, double from_ns,
                        double to_ns);

// The runs must be whole and counted.
void timeline_add_runs(const struct timeline *timeline, const GPtrArray *runs);

// What timeline_add_runs is made of, for a run whose every change is known.
void timeline_add_startup(const struct timeline *timeline, const struct run *run, double weight);
void timeline_add_spell(const struct timeline *timeline, double from_ns, double to_ns,
                        struct instant_tally tally, uint32_t workers, double weight);

// Cuts a span into `count` equal slices, for the caller to free. The runs must be whole and
// counted.
struct slice *timeline_slices(const GPtrArray *runs, int64_t from_ns, int64_t to_ns, size_t count);
