// SPDX-License-Identifier: GPL-2.0-or-later
// Divides a job's allocation among its steps.
#pragma once

#include "reporter/analysis/usage/usage.h"

struct apportion_rules {
    struct period period;
    int64_t now; // when jobs that are still running end
    bool by_month;
    enum unit unit;
};

// Passes on a row for each step in the period, and one for the time outside them. Steps that
// overlap share what the job had, so the rows never add up to more.
void apportion(const struct job *job, const struct apportion_rules *rules, struct usage_sink sink);
