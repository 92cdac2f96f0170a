// SPDX-License-Identifier: GPL-2.0-or-later
// When a traced rank worked and held, by the rules that the shim follows.
#pragma once

#include "reporter/model/traced_rank.h"
#include "reporter/timeline/slicing.h"

struct hold {
    struct span span;
    uint32_t place; // an index into the run's places
};

struct rank_intervals {
    struct part_rank rank;
    GArray *works; // struct span, in order and apart
    GArray *holds; // struct hold, likewise
};

// `places` gathers the struct part_place of a run's ranks, whose names live in the traces.
struct rank_intervals rank_intervals_of(const struct traced_rank *rank, int64_t margin_ns,
                                        struct keyed *places);
void rank_intervals_clear(void *data);
