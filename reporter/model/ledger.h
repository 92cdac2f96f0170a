// SPDX-License-Identifier: GPL-2.0-or-later
// Where a job's core-seconds went. doc/ledger.md defines the classes.
#pragma once

#include "schema/base/error.h"

// X(identifier, name, its mark in a bar)
#define LEDGER_CLASSES(X)    \
    X(WORKING, working, '#') \
    X(BUSY, busy, '=')       \
    X(LOST, lost, '!')       \
    X(WAITING, waiting, '~') \
    X(STALLED, stalled, 'x') \
    X(IO, io, 'o')           \
    X(IDLE, idle, '-')       \
    X(UNUSED, unused, '.')   \
    X(UNKNOWN, unknown, '?')

enum ledger_class {
#define X(identifier, ...) CLASS_##identifier,
    LEDGER_CLASSES(X)
#undef X
        CLASS_COUNT
};

struct ledger {
    double seconds[CLASS_COUNT];
    double wasted; // the waits, idle and unused time that have no excuse
};

static inline void ledger_add(struct ledger *sum, const struct ledger *more, double factor)
{
    for (int i = 0; i < CLASS_COUNT; i++)
        sum->seconds[i] += more->seconds[i] * factor;
    sum->wasted += more->wasted * factor;
}

// The classes from one up to and including another.
static inline double ledger_sum(const struct ledger *ledger, enum ledger_class first,
                                enum ledger_class last)
{
    double sum = 0;
    for (enum ledger_class i = first; i <= last; i++)
        sum += ledger->seconds[i];
    return sum;
}

#define ledger_total(ledger) ledger_sum(ledger, CLASS_WORKING, CLASS_UNKNOWN)
#define ledger_useful(ledger) ledger_sum(ledger, CLASS_WORKING, CLASS_BUSY)
#define ledger_waits(ledger) ledger_sum(ledger, CLASS_LOST, CLASS_IO)

// All but the time that has an excuse: what a job is judged on.
static inline double ledger_judged(const struct ledger *ledger)
{
    return ledger_useful(ledger) + ledger->wasted + ledger->seconds[CLASS_UNKNOWN];
}

// Why a job's idle CPUs are no waste.
enum excuse { EXCUSE_NONE, EXCUSE_MEMORY, EXCUSE_GPUS, EXCUSE_INTERACTIVE };

// The step, or the script, that wasted the most in one way.
struct worst_step {
    const struct job_step *step; // NULL if there is none
    struct ledger ledger;
    double wasted;    // in that way
    double cpus;      // that it asked for
    double busy_cpus; // on average
    double seconds;
};

// A job's GPUs over its life, in GPU-seconds.
struct gpu_time {
    double held;
    double busy; // NaN if unknown
    double used; // the part of `held` that is of GPUs which ever worked
    bool simulated;
};

// How one run of a job used what it held.
struct job_use {
    struct ledger ledger;
    enum excuse excuse;
    double elapsed_seconds; // less suspensions
    double cpu_seconds;     // NaN unless it is known of every step
    double joules;          // likewise
    bool simulated;
    double peak_memory_bytes; // of steps that ran together, the sum of their peaks; or NaN
    double node_memory_bytes; // the largest peak on one node; NaN unless workviz-node took all
    double read_bytes;        // these two are NaN unless known of every step
    double written_bytes;
    struct gpu_time gpus;
    double peak_gpus;         // the most that can have worked at once
    bool has_idle_tasks;      // a step did nothing on some of its nodes
    double peak_nodes;        // the most that its steps and script can have used at once
    double vacant_weight;     // the share of a vacant node's time that is waste
    size_t steps;             // numbered ones
    double role_seconds;      // the waiting of ranks that have a role of their own
    double tail_seconds;      // from the start of the last of them, if they overlapped
    double tail_core_seconds; // that no step had in that time
    struct worst_step most_idle;
    struct worst_step most_waiting;
    struct worst_step most_blocked;
    struct worst_step most_crowded; // its `wasted` is the time for which threads lacked a CPU
    const struct job_step *largest; // or NULL
};
