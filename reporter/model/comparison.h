// SPDX-License-Identifier: GPL-2.0-or-later
// What moved between two steps, before and after a change.
#pragma once

#include "reporter/model/summary.h"

enum { BEFORE, AFTER, NEITHER };

// Which step did better, if both did the same work. Each side is BEFORE, AFTER or NEITHER.
struct ranking {
    int unfinished; // one that did not run to its end; the others are then NEITHER
    int faster;
    int better; // it wins at time or at node-hours, and loses at neither
};

// A smaller difference between two runs is taken for noise.
#define COMPARISON_NOISE 0.03

struct ranking compare_steps(const struct summary *const steps[2]);

// A summary lists only its largest items, so one that it lacks may be unknown rather than zero.
struct move {
    const char *name;  // lives in a summary
    double seconds[2]; // NaN if unknown
    double most[2];    // what an unknown time is at most; NaN if nothing is known
};

// Each returns struct move, by the least that each is known to have moved, most first. Call sites
// must have been named already. The time of a call or kernel is the mean of a rank.
GArray *compare_places(const struct summary *const steps[2]);
GArray *compare_calls(const struct summary *const steps[2]);
