// SPDX-License-Identifier: GPL-2.0-or-later
// The rules that findings_draw applies.
#pragma once

#include "reporter/findings/findings.h"

// Time that one finding explains, and the next must leave out.
struct explained {
    double lost_seconds; // other than in a deadlock
    double lost_rank_seconds;
    double communication_seconds;
};

struct explained find_stall(struct summary *summary, const struct evidence *evidence);
void find_crowding(struct summary *summary, const struct evidence *evidence);
void find_slow_transport(struct summary *summary, const struct evidence *evidence);

// serial_phase; straggler or imbalance; communication_bound.
void find_waiting(struct summary *summary, const struct evidence *evidence, struct explained stall);

// thread_imbalance; serial_share.
void find_thread_waits(struct summary *summary, const struct evidence *evidence);

// The least time that is worth a finding.
static inline double least_finding_seconds(const struct summary *summary)
{
    return fmax(0.5, 0.1 * summary_run_seconds(summary));
}

// Two facts: a time, and its share of the step.
#define FACTS_OF_TIME(summary, seconds) \
    FACT_NUMBER("seconds", seconds),    \
        FACT_NUMBER("step_share", (seconds) / (summary)->elapsed_seconds)
