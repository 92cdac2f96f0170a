// SPDX-License-Identifier: GPL-2.0-or-later
// What tally.c and tally_pack.c share.
#pragma once

#include "reporter/model/numbering.h"
#include "reporter/usage/tally.h"

// The rows of one cell that are of one size.
struct size {
    double size;
    double nodes;
    double amount;
    uint32_t cell;
    uint32_t steps;
};

// An array that takes a few instructions to add to, where a GArray takes a hundred.
struct pile {
    void *items;
    size_t count;
    size_t room;
};

static inline void *pile_next(struct pile *pile, size_t item_size)
{
    if (G_UNLIKELY(pile->count == pile->room)) {
        pile->room = 2 * pile->room + 1024;
        pile->items = g_realloc_n(pile->items, pile->room, item_size);
    }
    return (char *)pile->items + pile->count++ * item_size;
}

#define PILE_NEXT(pile, type) (*(type *)pile_next(pile, sizeof(type)))

struct tally {
    enum unit unit;
    unsigned facets;
    bool with_ledger;
    uint64_t seed;

    GArray *cells;
    bool overflowed;
    GArray *sizes;
    GArray *users;
    struct numbering cell_numbers;
    struct numbering size_numbers;
    struct numbering user_numbers;

    struct pile visits;
    uint32_t visited_cell;
    uint64_t job_number;

    struct numbering text_numbers;
    GPtrArray *texts;

    struct pending *pending;
    size_t pending_count;

    struct pile samples[MEASURE_COUNT];
    bool sorted[MEASURE_COUNT];
    struct numbering watt_numbers; // of the samples that were unpacked, which come before any other
};

// Where the rows of a cell of another tally go.
struct place_in_tally {
    uint32_t cell; // NO_CELL if there is no room
    uint64_t hash;
};

#define NO_CELL UINT32_MAX

// Adds the cell's sums, and its user.
struct place_in_tally tally_add_cell(struct tally *tally, const struct cell *cell);

void tally_add_size(struct tally *tally, struct place_in_tally place, struct size size);
