// SPDX-License-Identifier: GPL-2.0-or-later
// Each node's record over many steps, and the nodes that stand out. doc/nodes.md has the method.
#pragma once

#include "reporter/model/summary.h"

struct odd_node {
    const char *node;
    double steps;
    // These are known only if it holds up steps more than chance explains; else they are NaN.
    double held_steps;
    double expected_steps;
    double held_users;
    double held_codes;
    double lost_node_hours; // in the steps that it held up
    double chance;          // of a record as bad as this, for a healthy node; an upper bound
    // Likewise.
    double power_percent; // above, or below, that of equally busy nodes in the same steps
    bool power_simulated;
    double error_jobs;
    const char *port; // that had the last of those errors
};

typedef struct node_record NodeRecord;

struct node_record *node_record_new(void);
void node_record_free(struct node_record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeRecord, node_record_free)

// A step of one user and one code, on the nodes of a list. A job's steps come together.
void node_record_add(struct node_record *record, const char *user, const char *node_list,
                     const struct summary *summary);

struct node_findings {
    GArray *nodes; // struct odd_node, the clearest case first; its texts are the record's
    double known_nodes;
    // The steps that could tell of each.
    double waiting_steps;
    double power_steps;
    double port_steps;
};

struct node_findings node_record_judge(const struct node_record *record);
