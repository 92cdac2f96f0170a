// SPDX-License-Identifier: GPL-2.0-or-later
// What moved between two steps, before and after a change.
#pragma once

#include "reporter/model/summary.h"

enum { BEFORE, AFTER };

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
