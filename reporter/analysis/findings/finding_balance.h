// SPDX-License-Identifier: GPL-2.0-or-later
// Why a complete step's time was not productive: serial_phase, straggler or imbalance, and
// communication_bound.
#pragma once

#include "reporter/analysis/summary.h"

struct time_evidence {
    const GPtrArray *runs;
    const char *worst_node; // the one whose ranks have the most blame; NULL if they share one
    double worst_node_seconds;
    double stalled_lost_seconds; // what a stall already explains
    double stalled_communication_seconds;
};

void findings_of_time(struct summary *summary, const struct time_evidence *evidence);
