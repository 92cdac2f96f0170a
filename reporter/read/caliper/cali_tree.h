// SPDX-License-Identifier: GPL-2.0-or-later
// Caliper's context tree: attributes, and the values that snapshots refer to by node.
#pragma once

#include "reporter/read/caliper/cali_record.h"
#include "schema/record/trace.h"

// What a snapshot, or the path from a node to its root, says.
struct cali_facts {
    enum {
        KNOWS_TIME = 1,
        KNOWS_RANK = 2,
        KNOWS_WORLD = 4,
        KNOWS_GROUP = 8,
        KNOWS_KIND = 16,
        KNOWS_EVENT = 32,
    } known;
    uint32_t rank;
    uint32_t world_size;
    uint32_t group_size; // of a collective's communicator
    uint32_t kind;       // enum event_kind, by the innermost kernel_type
    bool begins;         // or else the event ends
    const char *stack;   // X of event.begin#X; equal texts are the same pointer, as for the name
    const char *name;
    int64_t time_ns;
};

// Texts go to `strings`.
struct cali_tree *cali_tree_new(GStringChunk *strings);
void cali_tree_free(struct cali_tree *tree);

bool cali_tree_add_node(struct cali_tree *tree, const struct cali_record *record, GError **error);

// Reads a record of snapshots or globals.
bool cali_tree_expand(struct cali_tree *tree, const struct cali_record *record,
                      struct cali_facts *facts, GError **error);
