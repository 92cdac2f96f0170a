// SPDX-License-Identifier: GPL-2.0-or-later
// A row of usage: what one step, or the rest of a job, used within the period. The rows of a job
// add up to its allocation. A number that is not known is NaN, and a text NULL.
#pragma once

#include "reporter/model/job.h"
#include "reporter/model/ledger.h"
#include "reporter/model/period.h"

#define JOULES_PER_KWH 3.6e6

// More than any node draws, so that only nonsense is left out unless the site sets a limit.
#define DEFAULT_MAX_WATTS 20000

// In the order of struct prices. A job holds the first three, and its steps share them.
enum unit { UNIT_NODE, UNIT_CORE, UNIT_GPU, HELD_UNITS, UNIT_BILLING = HELD_UNITS, UNIT_COUNT };

enum usage_kind {
    USAGE_STEP,
    USAGE_SCRIPT,  // a job that ran no numbered step
    USAGE_JOB,     // a job of which the source has no step at all
    USAGE_OUTSIDE, // allocated time in which no step ran
};

struct usage {
    enum usage_kind kind;
    uint64_t job_number; // the same for the rows of one job, which come together
    bool counted;        // false for time outside steps, and for a step's later months
    bool whole_nodes;    // false for a step on part of one node
    uint32_t job_id;
    const char *job_label;
    int32_t step_id;
    uint32_t component;
    const char *name;
    const char *executable;                // as the shim saw it
    const char *programs;                  // as programs_write gives them
    const char *program;                   // the one of those that the row is for
    const struct application *application; // for a labeller to fill in
    const char *user;
    const char *account;
    const char *partition;
    const char *qos;
    const char *state;
    const char *cpu_frequency;
    const char *cluster;
    const char *month;
    const char *week;
    double job_nodes; // 0 if the source has no jobs
    double nodes;
    double tasks;
    double cores;
    double gpus;
    double seconds;
    double amounts[UNIT_COUNT]; // in seconds; billing-seconds only where they are asked for
    double joules;
    double node_watts;
    double lost_share;
    bool pooled;          // lost_share is a mean of several steps', so lost energy is unknown
    bool simulated;       // the energy is from simulated sensors
    bool energy_rejected; // there was a reading, and it cannot be true
    // Of its core-seconds; NULL if the source has no more than the lost share.
    const struct ledger *ledger;
};

// The part of the row's usage and energy that was wasted; NaN if nothing is known of it.
static inline double usage_wasted_share(const struct usage *usage)
{
    if (!usage->ledger)
        return usage->lost_share;
    double whole = ledger_total(usage->ledger);
    bool known = whole > 0 && usage->ledger->seconds[CLASS_UNKNOWN] < whole;
    return fmax(known ? usage->ledger->wasted / whole : NAN, usage->lost_share);
}

// The file name of what ran, or else the step's name.
const char *usage_program(const struct usage *usage);

// Jobs are classed by their nodes: 1, 2, 3 to 4, 5 to 8, and so on.
enum { SIZE_CLASSES = 16 };
static inline unsigned size_class(double nodes)
{
    return nodes > 1 ? MIN(g_bit_storage((gulong)MIN(nodes, 1e6) - 1), SIZE_CLASSES - 1) : 0;
}

const char *size_class_name(unsigned index);

struct usage_sink {
    void (*take)(void *context, struct usage *usage);
    void *context;
};

// Sets the row's energy and power from the mean power of its whole nodes. The row takes the part of
// them that its node-seconds are or, when usage is in GPUs, its GPU-seconds.
void usage_set_node_energy(struct usage *usage, double watts, const struct node_shape *shape,
                           enum unit unit);
