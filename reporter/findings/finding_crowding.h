// SPDX-License-Identifier: GPL-2.0-or-later
// Nodes on which ranks or threads had too few CPUs.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

// It starts zeroed.
struct crowded_nodes {
    unsigned count;
    struct crowded_node {
        const char *node;
        struct crowding crowding;
        uint32_t granted_cpus; // by Slurm; 0 if its ranks may use more
    } first;                   // by name
};

// Texts are copied to `strings`.
void crowded_nodes_add(struct crowded_nodes *nodes, const struct part *part, GStringChunk *strings);

void finding_crowding(struct summary *summary, const struct crowded_nodes *nodes);
