// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/finding_crowding.h"

#include "reporter/findings/finding.h"

enum { LEAST_QUEUED_PERCENT = 10 };

static bool is_overcommitted(const struct crowded_node *node)
{
    return node->granted_cpus > 0 && node->crowding.ranks > node->granted_cpus;
}

static bool outnumber_cpus(const struct crowding *crowding)
{
    return crowding->allowed_cpus > 0 && crowding->allowed_cpus < crowding->ranks;
}

static bool is_bound_together(const struct crowding *crowding)
{
    return outnumber_cpus(crowding) && crowding->allowed_cpus < crowding->node_cpus;
}

// Slurm may be told of more CPUs than there are. Ranks that mostly sleep do not mind.
static bool is_node_too_small(const struct crowding *crowding)
{
    return outnumber_cpus(crowding) && crowding->queued_percent >= 100 * MUCH_QUEUED_SHARE;
}

// A part's CPUs say nothing if no workviz-node watched it, or if its one task is mpirun's daemon.
void crowded_nodes_add(struct crowded_nodes *nodes, const struct part *part, GStringChunk *strings)
{
    struct crowded_node node = {g_string_chunk_insert_const(strings, part->node),
                                part->readings.crowding, part->cpus};
    for (guint i = 0; i < part->pieces->len; i++) {
        const struct piece *piece = &g_array_index(part->pieces, struct piece, i);
        node.crowding.ranks = MAX(node.crowding.ranks, piece->ranks->len);
        if (!part->readings.stall_ns ||
            (part->step_id >= 0 && piece->world_size > part->task_count))
            node.granted_cpus = 0;
    }
    if (!is_overcommitted(&node) && !is_bound_together(&node.crowding) &&
        !is_node_too_small(&node.crowding) && !node.crowding.threads)
        return;
    if (nodes->count++ == 0 || strcmp(node.node, nodes->first.node) < 0)
        nodes->first = node;
}

// Returns the advice.
static const char *tell_cause(const struct crowded_node *node, GString *text)
{
    const struct crowding *crowding = &node->crowding;
    if (is_overcommitted(node)) {
        g_string_append_printf(text, "%u ranks ran on the %u CPU%s that Slurm gave the step",
                               crowding->ranks, node->granted_cpus, plural(node->granted_cpus));
        return "Ask for a CPU for each rank, and leave out --overcommit or --oversubscribe.";
    }
    if (is_bound_together(crowding)) {
        g_string_append_printf(text, "%u ranks were bound to %u CPU%s between them",
                               crowding->ranks, crowding->allowed_cpus,
                               plural(crowding->allowed_cpus));
        return "Check --cpu-bind, and any taskset or numactl in front of the program.";
    }
    if (is_node_too_small(crowding)) {
        g_string_append_printf(text, "%u ranks shared the node's %u CPU%s", crowding->ranks,
                               crowding->allowed_cpus, plural(crowding->allowed_cpus));
        return "Run no more ranks on a node than it has CPUs.";
    }
    g_string_append_printf(text, "a rank's %u threads kept each other off its %u CPU%s",
                           crowding->threads, crowding->thread_cpus, plural(crowding->thread_cpus));
    return "Give srun a --cpus-per-task that matches OMP_NUM_THREADS.";
}

void finding_crowding(struct summary *summary, const struct crowded_nodes *nodes)
{
    if (nodes->count == 0)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "On %s, ", nodes->first.node);
    const char *advice = tell_cause(&nodes->first, text);
    if (nodes->first.crowding.queued_percent >= LEAST_QUEUED_PERCENT)
        g_string_append_printf(text, ", and ranks waited for a CPU %u%% of the time",
                               nodes->first.crowding.queued_percent);
    if (nodes->count > 1)
        g_string_append_printf(text, "; CPUs were short on %u more node%s", nodes->count - 1,
                               plural(nodes->count - 1));
    g_string_append_printf(text, ". %s", advice);
    finding_add(summary, "oversubscribed", text, NULL);
}
