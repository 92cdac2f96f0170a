// SPDX-License-Identifier: GPL-2.0-or-later
// What the owner of a job is told of it as a whole. An array, a heterogeneous job and one that was
// requeued each get one report, of which every run is a member. A number that is not known is NaN.
#pragma once

#include "reporter/model/finding.h"
#include "reporter/model/ledger.h"

enum job_verdict { JOB_GOOD, JOB_WASTEFUL, JOB_UNKNOWN, JOB_TOO_SHORT };

struct member {
    const char *id;
    const char *state;
    enum job_verdict verdict;
    double elapsed_seconds;
    double useful_share;
};

typedef struct job_report {
    const char *id;
    const char *name;
    const char *user;
    const char *account;
    const char *state; // of the last run; of several jobs, the most common
    enum job_verdict verdict;
    enum excuse excuse; // if every member has the same
    struct ledger ledger;
    double cpu_seconds;
    double joules;
    bool simulated;
    double role_seconds;
    double read_bytes;
    double written_bytes;
    struct gpu_time gpu_time;

    // Of the member that used the most core-seconds.
    double core_seconds_of_largest;
    double nodes;
    double cpus;
    double asked_cpus;
    double gpus;
    double start_time;
    double elapsed_seconds;
    double limit_seconds;
    double memory_bytes;
    double peak_memory_bytes;

    GArray *findings; // struct finding, the most urgent first
    GArray *members;  // struct member
    GArray *outliers; // the first few members that are unlike most
    GStringChunk *strings;
} JobReport;

struct job_report *job_report_new(const char *id);
void job_report_free(struct job_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobReport, job_report_free)

// A copy that lives as long as the report; NULL for NULL.
const char *job_report_text(struct job_report *report, const char *text);

// The part of what it is judged on that did work; of all that it held, where it has an excuse.
double useful_share(const struct ledger *ledger, enum excuse excuse);

const char *job_verdict_name(enum job_verdict verdict);
json_object *job_report_to_json(const struct job_report *report);
