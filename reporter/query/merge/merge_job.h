// SPDX-License-Identifier: GPL-2.0-or-later
// Decides what becomes of one job's parts: which are merged now, which wait, and which are dropped.
#pragma once

#include "reporter/store/parts.h"
#include "reporter/store/summaries.h"

struct merge_counts {
    unsigned summaries;
    unsigned partial; // of those
    unsigned parts_waiting;
    unsigned parts_set_aside;
};

// A job whose parts stay as they were, for the next merge.
struct merge_failure {
    uint32_t job_id;
    char *cause;
};

// Adds one to `failures`, and notes its cause on the job's `parts`, of which there must be some.
void merge_failure_add(GArray *failures, struct db *db, const GPtrArray *parts, const char *cause);

// A step row of Slurm's, and the stored parts that belong to it.
struct step_parts {
    const struct job *job;
    const struct job_step *step;
    GPtrArray *parts;
};

// What one thread merges with, inside a transaction.
struct merge_context {
    struct db *db;
    const struct config *config;
    struct merge_counts *counts;
    GPtrArray *spent; // the stored parts of settled summaries, for the caller to drop
};

// `steps` holds pointers to the struct step_parts of one run of a job, with all its components.
bool merge_job(const struct merge_context *context, const GPtrArray *steps, GError **error);
