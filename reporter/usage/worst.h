// SPDX-License-Identifier: GPL-2.0-or-later
// The steps that wasted the most, found in memory that does not grow with the rows.
#pragma once

#include "reporter/usage/labels.h"

struct lossy_step {
    char *id; // as `workviz job` takes it
    char *name;
    char *user;
    char *account;
    const char *application;
    double nodes;
    double hours;
    double wasted_hours;
    double wasted_percent;
    double wasted_kwh;
    const char *mostly; // the class that has most of the waste
    double lost_percent;
    double lost_hours;
    double lost_kwh;
    bool simulated;
};

typedef struct worst {
    enum unit unit;
    unsigned most;
    struct labeller *labeller;
    GArray *steps;      // struct lossy_step; in order only after worst_finish
    double least_hours; // that a step must have wasted to be among them
    double amount;
    double measured_amount;
} Worst;

struct worst worst_new(enum unit unit, unsigned most, struct labeller *labeller);
void worst_clear(struct worst *worst);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worst, worst_clear)

// A usage_sink's `take`, whose context is the struct worst.
void worst_add(void *context, struct usage *usage);

void worst_finish(struct worst *worst);
