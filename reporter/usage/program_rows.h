// SPDX-License-Identifier: GPL-2.0-or-later
// Gives a row of usage to the programs that used it.
#pragma once

#include "reporter/usage/labels.h"

// Sets the application of the row's main program, whose name a script's row also takes. That name
// lives as long as the labeller.
void usage_classify(struct labeller *labeller, struct usage *usage);

// That of a step's main program; NULL if the catalog does not know it.
const struct application *step_application(struct labeller *labeller, const struct job_step *step);

// A usage_sink that calls usage_split.
struct usage_splitter {
    struct labeller *labeller;
    struct usage_sink sink;
};

void usage_splitter_take(void *splitter, struct usage *usage);

// Passes on a classified row for each program, with its share of the usage and energy. Only the
// first is counted as a step.
void usage_split(struct labeller *labeller, struct usage *usage, struct usage_sink sink);
