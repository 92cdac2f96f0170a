// SPDX-License-Identifier: GPL-2.0-or-later
// Gathers what a step's parts show, and draws its findings from that. doc/findings.md has the
// rules.
#pragma once

#include "reporter/merge/network.h"
#include "reporter/merge/run.h"

struct evidence *evidence_new(void);
void evidence_free(struct evidence *evidence);

// Once for each node. The traffic's texts must outlive the evidence.
void evidence_add_part(struct evidence *evidence, const struct part *part,
                       const struct node_traffic *traffic);

// The blame that a node's ranks have in a run.
void evidence_add_blame(struct evidence *evidence, const struct run *run, const char *node,
                        uint32_t ranks, uint64_t units);

// Takes in the lulls of another step in which some of this step's ranks ran. It must outlive this.
void evidence_borrow(struct evidence *evidence, const struct evidence *other);

struct findings_scope {
    const GPtrArray *runs; // the step's own; NULL if its ranks are counted in another step
    bool nodes_missing;
    const GArray *suspensions;
    const char *obstacle; // the foremost, in words; or NULL
};

// Adds the findings, most important first. The summary must be otherwise finished, and list all its
// ports.
void findings_draw(struct summary *summary, const struct evidence *evidence,
                   struct findings_scope scope);
