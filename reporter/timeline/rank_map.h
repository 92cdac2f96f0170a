// SPDX-License-Identifier: GPL-2.0-or-later
// How much each rank worked when, in memory that grows only by a small profile for each rank.
#pragma once

#include "reporter/timeline/slicing.h"

enum {
    MAP_MOST_ROWS = 1024,
    MAP_MOST_COLUMNS = 4096,
    MAP_MOST_CELLS = MAP_MOST_ROWS * PIECE_MOST_BANDS,
    MAP_MOST_RANKS = 1 << 22,
    MAP_WINDOWS = 64,
    MAP_MOST_PERIODS = SLICING_MOST_SLICES,
};

// Rank time, summed over the ranks of a row.
struct map_cell {
    float alive_ns; // in a run, after its start-up
    float working_ns;
    float holding_ns; // in lost moments, by the row's rank that held longest
};

// What the POP metrics of one stretch of time come from.
struct map_period {
    int64_t end_ns;
    double alive_ns;
    double working_ns;
    double busiest; // the largest share that one rank worked
};

struct rank_profile {
    uint32_t rank;
    const char *node;
    double working;              // its share of the run, by its timers
    uint8_t shares[MAP_WINDOWS]; // of work, from 0 to 255
};

// Rows go by rank number, so the runs of a step share them. A column is a cell of `level`, and a
// window a few columns.
struct rank_map {
    uint32_t rank_count;
    uint32_t ranks_per_row;
    uint32_t row_count;
    unsigned level;
    int64_t first_column;
    uint32_t column_count;
    uint32_t columns_per_window;
    bool filled;            // some piece had activity
    struct map_cell *cells; // row by row
    const char **nodes;     // of each row's first and last rank, in turn
    float *lost_ns;         // in each column
    uint32_t period_count;
    struct map_period periods[MAP_MOST_PERIODS];
    GArray *profiles; // struct rank_profile, of the ranks of one run
};

// `most_columns` is at most MAP_MOST_COLUMNS, and is lowered if there are many ranks. The
// periods are the slices.
struct rank_map *rank_map_new(uint32_t rank_count, struct span span, uint32_t most_columns,
                              const struct slicing *slicing);
void rank_map_free(struct rank_map *map);

// `node` must outlive the map.
void rank_map_add_piece(struct rank_map *map, const struct run *run, const struct piece *piece,
                        const char *node, bool with_profiles);

// One rank's holding in the column that it last held in. It starts zeroed but for the rank.
struct map_holder {
    uint32_t rank;
    int64_t column;
    double ns;
};

// The holder has `share` of the blame, and stands for `ranks` holders. Its spans come in order.
void rank_map_add_holding(struct rank_map *map, struct map_holder *holder, struct span span,
                          double share, double ranks);
