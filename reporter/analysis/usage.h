// SPDX-License-Identifier: GPL-2.0-or-later
// A row of usage: what one step, or the rest of a job, used within the period. The rows of a job
// add up to its allocation. A number that is not known is NaN, and a text NULL.
#pragma once

#include "reporter/analysis/job.h"
#include "reporter/analysis/period.h"

enum unit { UNIT_NODE, UNIT_CORE, UNIT_GPU, UNIT_COUNT };

enum usage_kind {
    USAGE_STEP,
    USAGE_SCRIPT,  // a job that ran no numbered step
    USAGE_JOB,     // a job from a source that lists no steps
    USAGE_OUTSIDE, // allocated time in which no step ran
};

struct usage {
    enum usage_kind kind;
    bool first_of_job;
    bool counted;     // false for time outside steps, and for a step's later months
    bool whole_nodes; // false for a step on part of one node
    uint32_t job_id;
    int32_t step_id;
    uint32_t component;
    const char *name;
    const char *executable; // as the shim saw it
    const char *user;
    const char *account;
    const char *partition;
    const char *qos;
    const char *state;
    const char *cpu_frequency;
    const char *month;
    double nodes;
    double tasks;
    double cores;
    double gpus;
    double seconds;
    double amounts[UNIT_COUNT]; // node-, core- and GPU-seconds
    double joules;
    double node_watts;
    double lost_share;
    bool simulated;       // the energy is from simulated sensors
    bool energy_rejected; // there was a reading, and it cannot be true
};

struct usage_sink {
    void (*take)(void *context, const struct usage *usage);
    void *context;
};

// One partition's nodes.
struct node_shape {
    double cores; // CPUs, as Slurm counts them
    double gpus;
    double most_watts;
};

// Sets the row's energy and power from a reading that covers `whole_seconds` of all its nodes,
// taking the part that its node-seconds are of that.
void usage_set_node_energy(struct usage *usage, double joules, double whole_seconds,
                           double most_watts);
