// SPDX-License-Identifier: GPL-2.0-or-later
// Nodes on which ranks or threads had too few CPUs.
#include "reporter/findings/rules.h"

enum { LEAST_QUEUED_PERCENT = 10 };

struct shortage {
    const char *cause; // NULL if there is none
    uint32_t cpus;
};

static struct shortage shortage_of(const struct node_cpus *node)
{
    const struct crowding *crowding = &node->crowding;
    bool outnumbered = crowding->allowed_cpus > 0 && crowding->allowed_cpus < crowding->ranks;
    if (node->granted > 0 && crowding->ranks > node->granted)
        return (struct shortage){"overcommitted", node->granted};
    if (outnumbered && crowding->allowed_cpus < crowding->node_cpus)
        return (struct shortage){"binding", crowding->allowed_cpus};
    // Slurm may be told of more CPUs than there are. Ranks that mostly sleep do not mind.
    if (outnumbered && crowding->queued_percent >= 100 * MUCH_QUEUED_SHARE)
        return (struct shortage){"small_node", crowding->allowed_cpus};
    return (struct shortage){crowding->threads ? "threads" : NULL, crowding->thread_cpus};
}

void find_crowding(struct summary *summary, const struct evidence *evidence)
{
    const struct node_cpus *first = NULL; // by name
    unsigned count = 0;
    EACH(const struct node_cpus, node, evidence->node_cpus)
        if (shortage_of(node).cause && (count++ == 0 || strcmp(node->node, first->node) < 0))
            first = node;
    if (!first)
        return;
    const struct crowding *crowding = &first->crowding;
    struct shortage shortage = shortage_of(first);
    bool queued = crowding->queued_percent >= LEAST_QUEUED_PERCENT;
    finding_add(
        summary->findings, "oversubscribed", shortage.cause, NAN,
        FACTS(FACT_TEXT("node", first->node), FACT_NUMBER("more_nodes", count - 1),
              FACT_NUMBER("ranks", crowding->ranks), FACT_NUMBER("cpus", shortage.cpus),
              FACT_NUMBER("threads", crowding->threads ? (double)crowding->threads : NAN),
              FACT_NUMBER("queued_share", queued ? crowding->queued_percent / 100.0 : NAN)));
}
