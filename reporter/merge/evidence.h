// SPDX-License-Identifier: GPL-2.0-or-later
// Gathers the evidence for a step's findings, from its parts and its runs.
#pragma once

#include "reporter/findings/findings.h"
#include "reporter/merge/run.h"

struct evidence_total {
    struct evidence evidence;
    GStringChunk *strings; // the summary's
    guint own_lulls;       // how many of the nodes' lulls are not borrowed
    GArray *blames;        // of each node in each run
};

struct evidence_total evidence_total_new(struct summary *summary);
void evidence_total_clear(struct evidence_total *total);

// Once for each node.
void evidence_add_part(struct evidence_total *total, const struct part *part,
                       const struct node_traffic *traffic);

// The blame that a node's ranks have in a run.
void evidence_add_blame(struct evidence_total *total, const struct run *run, const char *node,
                        uint32_t ranks, uint64_t units);

// Takes in the lulls of another step in which some of this step's ranks ran.
void evidence_borrow(struct evidence_total *total, const struct evidence_total *other);

// Moves the lulls to the step's clock, once all are there.
void evidence_cut_suspensions(struct evidence_total *total, const GArray *suspensions);

// For a complete step, once its summary has its times.
void evidence_add_runs(struct evidence_total *total, struct summary *summary,
                       const GPtrArray *runs);
