// SPDX-License-Identifier: GPL-2.0-or-later
// What a run's meetings tell of its nodes' clocks, and of lateness that is finer than their margin.
#pragma once

#include "schema/record/part.h"

// A meeting that was kept, which stands for some of those that were not.
struct delay {
    double seconds; // for which half of the ranks waited, in all of those
    uint32_t node;  // the lowest rank of the piece whose rank came last
    uint32_t rank;  // as in its struct part_meeting
    uint32_t place;
};

struct clocks {
    int64_t difference_ns; // the most by which two nodes' clocks differed
    GArray *delays;        // struct delay, in order of time, for the caller to free; or NULL
};

// An array to which each piece of the run is added.
GArray *clocks_nodes_new(void);

// Returns the bytes that this takes.
size_t clocks_add_piece(GArray *nodes, const struct piece *piece);

// `stated_ns` is the difference that the nodes themselves expect.
struct clocks clocks_compare(GArray *nodes, struct interval span, int64_t stated_ns);
