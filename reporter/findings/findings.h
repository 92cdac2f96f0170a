// SPDX-License-Identifier: GPL-2.0-or-later
// Draws a step's findings from its summary and some further evidence. doc/findings.md has the
// rules.
#pragma once

#include "reporter/findings/stall.h"
#include "reporter/model/finding.h"

// Ranks that wait for a CPU for this part of their time are short of CPUs.
#define MUCH_QUEUED_SHARE 0.25

// A rank that is blocked on files for this part of the time for which it holds others up does so by
// its input or output. The kernel spends most of the rest of a write on a CPU.
#define LEAST_BLOCKED_SHARE 0.25

// Of the runs' time. No rule looks at a shorter stretch.
#define LEAST_STRETCH_SHARE 0.01

// One node's traffic, sent and received.
struct node_traffic {
    const char *node;
    const char *rdma_port; // one that was active; NULL if none was, or a count is unknown
    const char *ip_port;   // the busiest
    double rdma_bytes;     // less what IPoIB put on those ports
    double ip_sent_bytes;
    double ip_received_bytes;
};

struct node_cpus {
    const char *node;
    struct crowding crowding;
    uint32_t granted; // by Slurm; 0 if its ranks may use more
};

// An unbroken time in which one rank worked and all others waited.
struct stretch {
    double seconds;
    double rank_seconds;  // of waiting
    double start_seconds; // from the end of its run's start-up
};

struct node_blame {
    const char *node;
    double seconds;
    double rank_share; // of the ranks of the runs, by that blame
};

// Lost time in which the holders had one enum worker_role.
struct role_blame {
    double seconds;
    struct blamed_place place; // the one with the most of them
};

struct evidence {
    GArray *traffics;     // struct node_traffic, for each node
    GArray *node_cpus;    // struct node_cpus, likewise
    GArray *lulls;        // struct node_lulls; NULL if the ranks are counted in another step
    bool nodes_missing;   // so it may be their ranks that are waited for
    double cpus;          // that Slurm gave the step; NaN unless its ranks had just those
    const char *obstacle; // the foremost, in words; or NULL

    // Only for a complete step.
    GArray *stretches;            // struct stretch, run by run
    struct node_blame worst_node; // the one whose ranks have the most blame
    struct role_blame late_threads;
    struct role_blame serial_code;
    double late_rank_seconds; // of waiting, in the lost time in which some rank worked
    double communication_rank_seconds;
    double turnover;     // ranks that share the blame, over those that hold at a time; may be NaN
    double queued_share; // of the ranks' time, for which they waited for a CPU
};

// Adds the findings, most important first. The summary must be otherwise finished, and list all its
// ports.
void findings_draw(struct summary *summary, const struct evidence *evidence);
