// SPDX-License-Identifier: GPL-2.0-or-later
// One rank's events, merged by their paths.
#pragma once

#include "schema/record/trace.h"

#define NO_PARENT UINT32_MAX

// What an event is to someone reading a table or a plot.
enum event_type {
    TYPE_COLLECTIVE,
    TYPE_POINT_TO_POINT,
    TYPE_OTHER_MPI,
    TYPE_KERNEL,
    TYPE_REGION,
    TYPE_FENCE,
};

struct tree_node {
    uint32_t parent; // comes before its children
    uint32_t name;   // an index into the trace's names
    uint64_t count;
    int64_t ns; // its children's time included
};

typedef struct call_tree {
    GArray *nodes;   // struct tree_node
    GArray *node_of; // the uint32_t index of each event's node
} CallTree;

struct call_tree call_tree_of(const struct trace *trace);
void call_tree_clear(struct call_tree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallTree, call_tree_clear)

enum event_type event_type_of(const struct trace_name *name);
const char *event_type_name(enum event_type type);
