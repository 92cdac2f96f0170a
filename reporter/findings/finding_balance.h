// SPDX-License-Identifier: GPL-2.0-or-later
// Where a complete step's time went that was not productive: serial_phase, straggler or imbalance,
// and communication_bound.
#pragma once

#include "reporter/model/summary.h"

struct node_share {
    const char *node;
    double seconds;    // of blame
    double rank_share; // of the ranks of the runs, by that blame
};

struct time_evidence {
    const GPtrArray *runs;
    struct node_share worst_node; // the one whose ranks have the most blame
    double stalled_lost_seconds;  // what a stall already explains, other than a deadlock
    double stalled_communication_seconds;
};

void findings_of_time(struct summary *summary, const struct time_evidence *evidence);
