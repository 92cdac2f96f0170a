// SPDX-License-Identifier: GPL-2.0-or-later
// When a traced rank worked and held, by the rules that the shim follows.
#pragma once

#include "reporter/timeline/slicing.h"
#include "reporter/timeline/traced_rank.h"

struct hold {
    struct span span;
    uint32_t place; // an index into the run's places
};

struct spells {
    struct part_rank rank;
    GArray *works; // struct span, in order and apart
    GArray *holds; // struct hold, likewise
};

// `places` gathers the struct part_place of a run's ranks, whose names live in the traces.
struct spells spells_of(const struct traced_rank *rank, int64_t margin_ns, struct keyed *places);
void spells_clear(void *data);
