// SPDX-License-Identifier: GPL-2.0-or-later
// Builds the answer to a job_request from rows of accounting, whatever their source.
#pragma once

#include "reporter/query/job_lookup.h"
#include "reporter/usage/labels.h"

struct lookup {
    const struct job_request *request;
    const char *job; // as named, without its step
    uint32_t id;
    char separator; // the _ or + before the member that is named; else 0
    uint32_t member;
    const char *step; // NULL for all
    const struct config *config;
    struct labeller *labeller; // may be NULL
    size_t jobs_found;
    unsigned most_attempts;
    struct job_answer *answer;
};

// One row of the job.
struct job_run {
    struct job *job;
    unsigned attempt;
    unsigned attempts;
};

// What a source knows of steps beyond their rows.
struct step_source {
    // Sets `*summary`, to NULL if the step has none. It may itself be NULL.
    bool (*load)(const void *context, const struct job *job, const struct job_step *step,
                 struct summary **summary, GError **error);
    const char *(*why_unknown)(const void *context, const struct job *job,
                               const struct job_step *step);
    const void *context;
};

// Numbered steps first, as the functions below need.
void job_sort_steps(struct job *job);

// The job must be charged.
bool answer_add_steps(struct lookup *lookup, struct job_run run, struct step_source source,
                      GError **error);
void answer_add_to_report(const struct lookup *lookup, const struct job *job);

// The source that needs Slurm, and perhaps the database.
bool job_ask_slurm(struct lookup *lookup, GError **error);
