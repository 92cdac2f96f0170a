// SPDX-License-Identifier: GPL-2.0-or-later
// Adds rows of usage up into cells, each of the rows that no table will need to tell apart.
#pragma once

#include "reporter/model/usage.h"
#include "reporter/usage/samples.h"

// The texts by which rows are told apart.
enum facet {
    FACET_NAME,
    FACET_USER,
    FACET_ACCOUNT,
    FACET_PARTITION,
    FACET_QOS,
    FACET_STATE,
    FACET_CPU_FREQUENCY,
    FACET_MONTH,
    FACET_WEEK,
    FACET_CLUSTER,
    FACET_PROGRAM,
    FACET_SIZE,
    FACET_COUNT,
    FACET_LEDGER = FACET_COUNT, // tells no rows apart, but asks for their ledgers
};

enum measure { MEASURE_SIZE, MEASURE_NODES, MEASURE_WATTS, MEASURE_COUNT };

// The rows for which a measure is known.
struct known {
    double steps;
    double amount;
};

// Amounts are in unit-seconds of the tally's unit.
struct sums {
    double steps;
    double amount;
    double unknown_amounts; // rows that could not be expressed in the unit
    double joules;
    double joule_rows;
    struct known with_energy;
    struct known known[MEASURE_COUNT];
    double measured_amount; // of the rows with a lost share
    double lost_amount;
    double lost_joules;
    double lost_joule_rows;
    double rejected_readings;
    double simulated_rows;
    struct ledger ledger; // in core-seconds; it and these two only with FACET_LEDGER
    double wasted_amount;
    double wasted_joules;
    double cost; // these three only from tally_price; NaN if any of the usage has no price
    double lost_cost;
    double wasted_cost;
};

void sums_add(struct sums *restrict sums, const struct sums *restrict more);

struct cell {
    const struct application *application;
    const char *facets[FACET_COUNT]; // NULL if unknown or not asked for
    enum usage_kind kind;
    bool whole_nodes;
    struct sums sums;
};

typedef struct tally Tally;

// Cells always go by application and account; `facets` has a bit for each other facet wanted. Sizes
// are in GPUs if the unit is, else in cores.
struct tally *tally_new(enum unit unit, unsigned facets);
void tally_free(struct tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

// A usage_sink's `take`, whose context is the tally.
void tally_add(void *data, struct usage *usage);

// Fails if rows were left out for want of room, and the tally must then not be used.
bool tally_check_size(const struct tally *tally, GError **error);

// No row may be added after the calls below, of which this must be the first.
size_t tally_cell_count(struct tally *tally);
const struct cell *tally_cell(const struct tally *tally, size_t index);

// Fills in the cells' costs. It needs FACET_PARTITION where partitions have prices of their own.
void tally_price(struct tally *tally, const struct config *config);

// In core-seconds, lost time is the ledger's class.
static inline double sums_lost_amount(const struct sums *sums, enum unit unit)
{
    return unit == UNIT_CORE && ledger_total(&sums->ledger) > 0 ? sums->ledger.seconds[CLASS_LOST]
                                                                : sums->lost_amount;
}

// The known values of a measure, sorted.
const struct sample *tally_samples(struct tally *tally, enum measure measure, size_t *count);

// The cells that each job touched, job after job. Each is an index << VISIT_SHIFT, with VISIT_FIRST
// on a job's first. A word with VISIT_COUNT has instead how many jobs the next one stands for.
enum { VISIT_FIRST = 1, VISIT_COUNT = 2, VISIT_SHIFT = 2 };
const uint32_t *tally_visits(const struct tally *tally, size_t *count);

struct cell_user {
    uint32_t cell;
    const char *user; // equal names are the same pointer
};

// Each user of each cell, once.
const struct cell_user *tally_users(struct tally *tally, size_t *count);
