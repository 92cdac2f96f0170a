// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/call_tree.h"

#include "schema/abi/calls.h"

struct open_event {
    uint32_t depth;
    uint32_t node;
};

struct call_tree call_tree_of(const struct trace *trace)
{
    struct call_tree tree = {g_array_new(false, false, sizeof(struct tree_node)),
                             g_array_sized_new(false, false, sizeof(uint32_t), trace->events->len)};
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); // 1 + each node's index
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct open_event));
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *event = trace_event_at(trace, i);
        guint open = stack->len;
        while (open > 0 && g_array_index(stack, struct open_event, open - 1).depth >= event->depth)
            open--;
        struct tree_node added = {
            .parent = open ? g_array_index(stack, struct open_event, open - 1).node : NO_PARENT,
            .name = event->name};

        // The factor is odd so that the low bits, which are the hash, tell parents apart.
        void *path =
            GSIZE_TO_POINTER((uint64_t)added.parent * (trace->names->len | 1) + added.name);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, path));
        if (number == 0) {
            number = g_array_append_val(tree.nodes, added)->len;
            g_hash_table_insert(numbers, path, GUINT_TO_POINTER(number));
        }
        struct open_event opened = {event->depth, number - 1};
        struct tree_node *node = &g_array_index(tree.nodes, struct tree_node, opened.node);
        node->count++;
        node->ns += MIN(event->end_ns - event->begin_ns, INT64_MAX - node->ns);
        g_array_append_val(tree.node_of, opened.node);
        g_array_append_val(g_array_set_size(stack, open), opened);
    }
    return tree;
}

void call_tree_clear(struct call_tree *tree)
{
    g_clear_pointer(&tree->nodes, g_array_unref);
    g_clear_pointer(&tree->node_of, g_array_unref);
}

// MPI_Iallreduce is MPI_Allreduce without the wait.
static bool starts_a_collective(const char *name)
{
    if (!g_str_has_prefix(name, "MPI_I") || !name[5])
        return false;
    g_autofree char *blocking = g_strdup_printf("MPI_%c%s", g_ascii_toupper(name[5]), name + 6);
    return call_group_named(blocking) == GROUP_COLLECTIVE;
}

enum event_type event_type_of(const struct trace_name *name)
{
    if (name->kind != EVENT_MPI)
        return name->kind == EVENT_KERNEL   ? TYPE_KERNEL
               : name->kind == EVENT_REGION ? TYPE_REGION
                                            : TYPE_FENCE;
    switch (call_group_named(name->text)) {
    case GROUP_COLLECTIVE:
        return TYPE_COLLECTIVE;
    case GROUP_NONBLOCKING:
        return starts_a_collective(name->text) ? TYPE_COLLECTIVE : TYPE_POINT_TO_POINT;
    case GROUP_POINT_TO_POINT:
    case GROUP_COMPLETION:
    case GROUP_POLL:
        return TYPE_POINT_TO_POINT;
    default:
        return TYPE_OTHER_MPI;
    }
}

const char *event_type_name(enum event_type type)
{
    static const char *const names[] = {"collective", "point-to-point", "other MPI",
                                        "kernel",     "region",         "fence"};
    return names[type];
}
