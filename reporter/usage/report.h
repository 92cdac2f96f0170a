// SPDX-License-Identifier: GPL-2.0-or-later
// The usage tables of a period, and the figures that their columns show.
#pragma once

#include "reporter/usage/labels.h"
#include "reporter/usage/unknown.h"

struct grouping {
    enum dimension by[2];
    unsigned count;
};

struct rates {
    bool has_price;      // for the report's unit, on any partition
    double cost_per_kwh; // NaN where the site gives none
    double co2_kg_per_kwh;
    const char *currency;
};

typedef struct report {
    struct period period; // PERIOD_ALL where the input's own span is meant
    char *scope;          // which accounts and users, in words; NULL for all
    enum unit unit;
    struct rates rates;
    GArray *groupings;
    GPtrArray *tables; // one for each grouping
    GPtrArray *notes;  // what a reader must know of the figures, a sentence each
    struct unknown unknown;
    double rejected_rows;
} Report;

struct report *report_new(void);
void report_free(struct report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

// The facets that a tally needs for the report's groupings.
unsigned report_facets(const struct report *report);

// Builds the tables, and adds the notes that they call for.
void report_fill(struct report *report, struct tally *tally, struct labeller *labeller);

// A table by one dimension, by falling usage, and without quartiles.
struct table *report_plain_table(struct tally *tally, struct labeller *labeller,
                                 enum dimension dimension);

// X(member, name, section, heading, kind). In names and headings, {unit} is node, core, GPU or
// billing, and {size} is cores or GPUs.
#define FIGURES(X)                                                                    \
    X(steps, "steps", SIZE, "Steps", COUNT)                                           \
    X(jobs, "jobs", SIZE, "Jobs", COUNT)                                              \
    X(users, "users", SIZE, "Users", COUNT)                                           \
    X(projects, "projects", NONE, "Projects", COUNT)                                  \
    X(hours, "{unit}_hours", SIZE, "{Unit}-hours", AMOUNT)                            \
    X(usage_percent, "usage_percent", SIZE, "Usage %", PERCENT)                       \
    X(nodes_median, "nodes_median", SIZE, "Median nodes", COUNT)                      \
    X(size_min, "{size}_min", SIZE, "Min {size}", COUNT)                              \
    X(size_q1, "{size}_q1", SIZE, "Q1", COUNT)                                        \
    X(size_median, "{size}_median", SIZE, "Median", COUNT)                            \
    X(size_q3, "{size}_q3", SIZE, "Q3", COUNT)                                        \
    X(size_max, "{size}_max", SIZE, "Max", COUNT)                                     \
    X(kwh, "kwh", POWER, "kWh", AMOUNT)                                               \
    X(energy_percent, "energy_percent", POWER, "Energy %", PERCENT)                   \
    X(watts_min, "node_watts_min", POWER, "Min W", COUNT)                             \
    X(watts_q1, "node_watts_q1", POWER, "Q1", COUNT)                                  \
    X(watts_median, "node_watts_median", POWER, "Median", COUNT)                      \
    X(watts_q3, "node_watts_q3", POWER, "Q3", COUNT)                                  \
    X(watts_max, "node_watts_max", POWER, "Max", COUNT)                               \
    X(energy_coverage, "energy_coverage_percent", POWER, "With a reading %", PERCENT) \
    X(lost_percent, "lost_percent", LOST, "Lost %", PERCENT)                          \
    X(lost_hours, "lost_{unit}_hours", LOST, "Lost {unit}-hours", AMOUNT)             \
    X(lost_kwh, "lost_kwh", LOST, "Lost kWh", AMOUNT)                                 \
    X(measured_percent, "measured_percent", LOST, "Measured %", PERCENT)              \
    X(working_core_hours, "working_core_hours", LEDGER, "Working", AMOUNT)            \
    X(busy_core_hours, "busy_core_hours", LEDGER, "Busy", AMOUNT)                     \
    X(lost_core_hours, "lost_core_hours", LEDGER, "Lost", AMOUNT)                     \
    X(waiting_core_hours, "waiting_core_hours", LEDGER, "Waiting", AMOUNT)            \
    X(stalled_core_hours, "stalled_core_hours", LEDGER, "Stalled", AMOUNT)            \
    X(io_core_hours, "io_core_hours", LEDGER, "I/O", AMOUNT)                          \
    X(idle_core_hours, "idle_core_hours", LEDGER, "Idle", AMOUNT)                     \
    X(unused_core_hours, "unused_core_hours", LEDGER, "Unused", AMOUNT)               \
    X(unknown_core_hours, "unknown_core_hours", LEDGER, "Unknown", AMOUNT)            \
    X(wasted_percent, "wasted_percent", LEDGER, "Wasted %", PERCENT)                  \
    X(wasted_hours, "wasted_{unit}_hours", NONE, "Wasted {unit}-hours", AMOUNT)       \
    X(wasted_kwh, "wasted_kwh", LEDGER, "Wasted kWh", AMOUNT)                         \
    X(cost, "cost", COST, "Cost", AMOUNT)                                             \
    X(lost_cost, "lost_cost", COST, "Lost cost", AMOUNT)                              \
    X(wasted_cost, "wasted_cost", COST, "Wasted cost", AMOUNT)                        \
    X(energy_cost, "energy_cost", COST, "Energy cost", AMOUNT)                        \
    X(lost_energy_cost, "lost_energy_cost", COST, "Lost energy cost", AMOUNT)         \
    X(co2_kg, "co2_kg", COST, "CO2 kg", AMOUNT)                                       \
    X(lost_co2_kg, "lost_co2_kg", COST, "Lost CO2 kg", AMOUNT)

// NaN is unknown. Quartiles are weighted by usage.
struct figures {
#define X(member, ...) double member;
    FIGURES(X)
#undef X
};

struct figures report_figures(const struct report *report, const struct table *table,
                              const struct group *group);

// Whether the site gives the rate that a figure, named by its offset, needs.
bool report_has_figure(const struct report *report, size_t offset);

// Adds what a reader must know of these overall sums, and of the labels given so far.
void tally_notes(const struct sums *sums, const struct labeller *labeller, GPtrArray *notes);
