// SPDX-License-Identifier: GPL-2.0-or-later
// Groups of ranks that work and wait at the same times.
#pragma once

#include "reporter/timeline/rank_map.h"

struct rank_group {
    uint32_t size;
    char *ranks;                        // as in "0-3, 8", cut short if long
    double working;                     // the members' mean
    struct rank_profile representative; // the member nearest to the middle
};

// The struct rank_group of the profiles, the largest first; sorts the profiles by rank. Groups
// differ by at least `least_difference`, a share of the time. It takes time linear in the ranks.
GArray *rank_groups_find(GArray *profiles, double least_difference);
