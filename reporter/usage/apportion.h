// SPDX-License-Identifier: GPL-2.0-or-later
// Divides a job's allocation among its steps. Every command's figures for a step come from here.
#pragma once

#include "reporter/model/usage.h"

struct apportion_rules {
    struct period period;
    int64_t now; // when jobs that are still running end
    bool by_month;
    enum unit unit;
    bool by_week;
};

// Passes on a row for each step in the period, and one for the time outside them. Steps that
// overlap share what the job had, so the rows never add up to more.
void apportion(const struct job *job, const struct apportion_rules *rules, struct usage_sink sink);

// How the job used all that it held, until now.
struct job_use apportion_whole(const struct job *job, int64_t now);

// Fills in the charge of each step of these jobs, from their shapes and what is measured so far.
// The rows of a resized job must follow each other.
void jobs_charge(struct job *jobs, size_t count, int64_t now);
