// SPDX-License-Identifier: GPL-2.0-or-later
// One step during a merge.
#pragma once

#include "reporter/merge/energy.h"
#include "reporter/merge/evidence.h"
#include "reporter/merge/merge.h"
#include "reporter/merge/suspensions.h"
#include "reporter/merge/use_total.h"

// What a step's parts say, other than of its runs.
struct step_total {
    struct merge_step *step;
    GHashTable *node_indexes;
    GHashTable *node_names;
    uint32_t node_count;
    uint32_t borrowed_nodes; // from its script
    uint64_t share_ppm;      // of nodes, that its usage is; summed over them
    bool lacks_share;
    double lent_seconds; // the node-seconds of a script that are its steps'
    uint32_t task_count;
    uint64_t unrecorded_ranks;
    bool cut_short;
    int64_t opened_ns;
    int64_t closed_ns;
    uint32_t nodes_with_ports;
    struct obstacles obstacles;
    bool predates_sections;
    bool profiled; // on some node
    struct use_total *use;
    struct suspension_total stops;
    GArray *suspensions;
    struct energy_total *energy;
    struct evidence_total evidence;
    GHashTable *runs; // every run with a rank in this step
};

struct merged_run {
    uint64_t id;
    struct run *run;
    struct step_total *home;
};

// Gives the step a new summary.
struct step_total step_total_new(struct merge_step *step);
void step_total_clear(struct step_total *total);

// Once for each node.
void step_total_add(struct step_total *total, const struct part *part);

// Stalls, suspensions and obstacles bear on a whole run, so each step gives its own to the steps in
// which its runs are counted. That comes before the runs are settled.
void step_total_lend_evidence(const struct step_total *total);

// A script's step gives them its node too, if they lack it.
void step_total_lend_node(struct step_total *total);

// With `too_large`, the runs are given up.
void step_total_summarise(struct step_total *total, bool too_large);
