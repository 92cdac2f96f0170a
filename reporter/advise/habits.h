// SPDX-License-Identifier: GPL-2.0-or-later
// The people whose jobs wasted most in a period, each with the habits behind that.
#pragma once

#include "reporter/query/selection.h"

enum { MOST_EXAMPLES = 3, MOST_HABITS = 3 };

// What would have been saved at best. Each of the last two is NaN unless it is known of every job.
struct saving_at_best {
    double core_hours;
    double kwh;
    double money;
    bool simulated;
};

// One person's wasteful jobs of one application that have the same finding.
struct habit {
    const char *user;
    const char *kind;
    char *application; // NULL if it is not known
    double jobs;
    struct saving_at_best saving;
    struct example {
        char *id;
        double core_hours;
    } examples[MOST_EXAMPLES]; // the costliest first; a NULL id ends them
    char *text;                // the finding of the first
    char *change;              // its line to paste, or NULL
};

struct person {
    const char *user;
    struct saving_at_best saving;            // of the habits that are listed
    const struct habit *habits[MOST_HABITS]; // the costliest first; a NULL ends them
};

typedef struct habits {
    GArray *all;    // struct habit
    GArray *people; // struct person, the costliest first
} Habits;

// Opens the selection. A job counts in the period in which it ended.
bool habits_read(struct habits *habits, struct selection *selection, GError **error);

void habits_clear(struct habits *habits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Habits, habits_clear)
