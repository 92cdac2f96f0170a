// SPDX-License-Identifier: GPL-2.0-or-later
// Which of a job's nodes each of its steps ran on.
#pragma once

#include "reporter/usage/claims.h"

// A claim on some nodes, for part of the time.
struct tenant {
    struct claim *claim;
    double weight;    // against the others on each of its nodes
    uint32_t *places; // its nodes, by their numbers
    uint32_t place_count;
};

struct change {
    int64_t time;
    struct tenant *tenant;
    int direction; // 1 as it starts, -1 as it ends
};

// Fills in each tenant's places, from Slurm's node lists. Without those, a step is put on the nodes
// that are least in use, as Slurm does. `changes` has two for each tenant, in order of time.
void placement_find(const struct change *changes, size_t change_count, uint32_t node_count);
