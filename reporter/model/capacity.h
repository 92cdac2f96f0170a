// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// A machine's core-seconds in a period, as `sreport cluster utilization` divides them.
struct capacity {
    double allocated;
    double down; // planned or not
    double idle; // also while kept for a waiting job
};

static inline double capacity_total(struct capacity capacity)
{
    return capacity.allocated + capacity.down + capacity.idle;
}
