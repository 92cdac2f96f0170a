// SPDX-License-Identifier: GPL-2.0-or-later
// A tally's cells gathered into named groups.
#pragma once

#include "reporter/usage/tally.h"

enum { MOST_ROWS = 200 * 1000 }; // in all of a report's tables

struct group {
    const char *labels[2]; // the second is NULL unless the table has two dimensions
    struct sums sums;
    double jobs;
    double users;
    double projects;
    struct spread spreads[MEASURE_COUNT];
};

typedef struct table {
    GArray *groups; // struct group, by falling usage
    struct group overall;
    bool overlapping; // some usage is in more than one group
    GStringChunk *strings;
} Table;

struct table_plan {
    // Adds the labels of the cell's groups in the table's first or second dimension. A cell with
    // none counts only in the overall row.
    void (*label)(void *context, const struct cell *cell, unsigned dimension, GPtrArray *labels);
    // The length of an account's project; NULL for SCUA's rule.
    size_t (*project_length)(void *context, const char *account);
    void *context;
    unsigned dimensions; // with none, there is only the overall row
    unsigned measures;   // a bit for each measure whose spread is wanted
    bool count_jobs;
    bool whole_nodes_only;
    bool weigh_unknown_values; // as SCUA does: they push weighted quartiles up, or blank them
};

struct table *table_build(struct tally *tally, const struct table_plan *plan);
void table_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// To SCUA, an account's project is its name up to the first '-'.
size_t project_length(const char *account);
