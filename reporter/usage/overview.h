// SPDX-License-Identifier: GPL-2.0-or-later
// What opens a report for people: the period as a whole, beside earlier ones. NaN is unknown.
#pragma once

#include "reporter/model/capacity.h"
#include "reporter/model/job_index.h"
#include "reporter/usage/report.h"

enum { PERIOD_THIS, PERIOD_BEFORE, PERIOD_LAST_YEAR, OVERVIEW_PERIODS };

struct overview_period {
    struct period period;       // empty if there is none
    struct period jobs;         // from the first start to the last end of the jobs in it
    bool has_whole_job;         // so its jobs are not only those that reach into another period
    struct table *applications; // NULL if it cannot be compared
};

enum waste { WASTE_LOST, WASTE_WAITING, WASTE_IO, WASTE_IDLE, WASTE_KINDS };

struct saving {
    const char *application;
    enum waste waste;
    double core_seconds;
};

enum { MOST_SAVINGS = 3 };

struct queue_waits {
    double jobs;
    double median_seconds;
    double ninth_decile_seconds;
    double most_seconds;
};

typedef struct overview {
    const char *machine;      // NULL if it is not known
    struct capacity capacity; // zeros if it is not known
    struct overview_period periods[OVERVIEW_PERIODS];
    struct table *motifs;
    struct table *areas;
    struct size_waits {
        size_t jobs;
        GArray *counts; // uint32_t: how many waited each whole number of seconds, up to three days
        GArray *longer; // float seconds
    } waits[SIZE_CLASSES];
    GStringChunk *strings;
} Overview;

// Works out the earlier periods, each cut to as much as has passed of this one.
struct overview *overview_new(struct period period, int64_t now);
void overview_free(struct overview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overview, overview_free)

// Notes a job that overlaps one of its periods, and for this one, its wait in the queue.
void overview_add_job(struct overview *overview, unsigned period, const struct job *job,
                      int64_t now);

// The same for a job of a roll-up.
void overview_add_indexed(struct overview *overview, unsigned period,
                          const struct indexed_job *job);

// Returns how many there are, the largest first.
size_t overview_savings(const struct overview *overview, struct saving savings[MOST_SAVINGS]);

struct queue_waits overview_waits(const struct overview *overview, unsigned size);
