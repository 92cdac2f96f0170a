// SPDX-License-Identifier: GPL-2.0-or-later
// A tally as bytes, which can be added to another tally with the same or fewer facets.
#pragma once

#include "reporter/model/catalog.h"
#include "reporter/usage/tally.h"

// What any report may group by or choose by, but for the week and the cluster.
#define PACKED_FACETS \
    (((2U << FACET_LEDGER) - 1) & ~(1U << FACET_NAME | 1U << FACET_WEEK | 1U << FACET_CLUSTER))

// Each step's power is rounded to a whole watt. Rounding keeps the order, so a quartile comes out
// as the exact one does when it is rounded. No row may be added afterwards.
GBytes *tally_pack(struct tally *tally);

// About how large that would be.
size_t tally_packed_bytes(struct tally *tally);

struct cell_sieve {
    const struct catalog *catalog; // with the applications of the one that it was packed with
    bool (*wants)(void *context, struct cell *cell); // may change it; NULL to want all
    void *context;
    bool without_energy;
};

// It must come before any tally_add. False if the bytes are damaged.
bool tally_unpack(struct tally *tally, GBytes *packed, struct cell_sieve sieve);
