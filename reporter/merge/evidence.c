// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/evidence.h"

#include "reporter/merge/suspensions.h"
#include "reporter/model/place.h"
#include "schema/base/order.h"

struct piece_blame {
    const struct run *run;
    const char *node;
    uint32_t ranks;
    uint64_t units;
};

struct evidence_total evidence_total_new(struct summary *summary)
{
    return (struct evidence_total){
        .evidence.traffics = g_array_new(false, false, sizeof(struct node_traffic)),
        .evidence.node_cpus = g_array_new(false, false, sizeof(struct node_cpus)),
        .evidence.lulls = stall_nodes_new(),
        .evidence.stretches = g_array_new(false, false, sizeof(struct stretch)),
        .strings = summary->strings,
        .blames = g_array_new(false, false, sizeof(struct piece_blame)),
    };
}

void evidence_total_clear(struct evidence_total *total)
{
    g_array_unref(total->evidence.traffics);
    g_array_unref(total->evidence.node_cpus);
    g_array_unref(total->evidence.lulls);
    g_array_unref(total->evidence.stretches);
    g_array_unref(total->blames);
}

// A part's CPUs say nothing if no workviz-node watched it, or if its one task is mpirun's daemon.
static struct node_cpus cpus_of(const struct part *part, GStringChunk *strings)
{
    struct node_cpus node = {g_string_chunk_insert_const(strings, part->node),
                             part->readings.crowding, part->cpus};
    EACH(const struct piece, piece, part->pieces) {
        node.crowding.ranks = MAX(node.crowding.ranks, piece->ranks->len);
        if (!part->readings.stall_ns ||
            (part->step_id >= 0 && piece->world_size > part->task_count))
            node.granted = 0;
    }
    return node;
}

void evidence_add_part(struct evidence_total *total, const struct part *part,
                       const struct node_traffic *traffic)
{
    struct evidence *evidence = &total->evidence;
    struct node_cpus cpus = cpus_of(part, total->strings);
    g_array_append_val(evidence->node_cpus, cpus);
    evidence->cpus += cpus.granted > 0 ? (double)cpus.granted : NAN;
    g_array_append_vals(evidence->traffics, traffic, 1);
    stall_add_part(evidence->lulls, part, total->strings);
    total->own_lulls = evidence->lulls->len;
}

void evidence_add_blame(struct evidence_total *total, const struct run *run, const char *node,
                        uint32_t ranks, uint64_t units)
{
    struct piece_blame blame = {run, g_string_chunk_insert_const(total->strings, node), ranks,
                                units};
    g_array_append_val(total->blames, blame);
}

void evidence_borrow(struct evidence_total *total, const struct evidence_total *other)
{
    total->evidence.cpus = NAN;
    for (guint i = 0; i < other->own_lulls; i++) {
        struct node_lulls node = g_array_index(other->evidence.lulls, struct node_lulls, i);
        node.lulls = g_array_copy(node.lulls);
        g_array_append_val(total->evidence.lulls, node);
    }
}

// A rank that was found stopped may only have been suspended.
static void cut_lull(struct lull *lull, const GArray *suspensions)
{
    int64_t real_ns = lull->to_ns - lull->from_ns;
    lull->from_ns = suspensions_cut(suspensions, lull->from_ns);
    lull->to_ns = suspensions_cut(suspensions, lull->to_ns);
    if (lull->to_ns - lull->from_ns == real_ns)
        return;
    for (uint32_t i = 0; i <= lull->named_count; i++) {
        struct cpu_use *cpu = i < lull->named_count ? &lull->named[i].cpu : &lull->waiter.cpu;
        if (cpu->state == PROCESS_STOPPED)
            *cpu = (struct cpu_use){0};
    }
}

void evidence_cut_suspensions(struct evidence_total *total, const GArray *suspensions)
{
    EACH(struct node_lulls, node, total->evidence.lulls) {
        node->ready_ns = suspensions_cut(suspensions, node->ready_ns);
        for (guint j = 0; j < node->lulls->len; j++)
            cut_lull(&g_array_index(node->lulls, struct lull, j), suspensions);
    }
}

static int by_node_and_run(const void *left, const void *right)
{
    const struct piece_blame *a = left;
    const struct piece_blame *b = right;
    int order = strcmp(a->node, b->node);
    return order ? order : ORDER(a->run->id, b->run->id);
}

static struct node_blame find_worst_node(const struct evidence_total *total)
{
    g_array_sort(total->blames, by_node_and_run);
    const struct piece_blame *blames = (const struct piece_blame *)total->blames->data;
    struct node_blame worst = {0};
    double seconds = 0;
    double rank_seconds = 0;
    for (guint i = 0; i < total->blames->len; i++) {
        const struct piece_blame *blame = &blames[i];
        if (i > 0 && blame->node != blame[-1].node)
            seconds = rank_seconds = 0;
        double more = run_weight(blame->run) * run_blame_seconds(blame->run, blame->units);
        seconds += more;
        rank_seconds += more * blame->ranks / blame->run->world_size;
        if (seconds > worst.seconds)
            worst = (struct node_blame){blame->node, seconds, rank_seconds / seconds};
    }
    return worst;
}

static void add_stretches(GArray *stretches, const struct run *run, double least_seconds)
{
    double each = run_instant_seconds(run);
    for (size_t first = 0, next = 0; first < run->instant_count; first = next + 1) {
        for (next = first; next < run->instant_count && run->tallies[next].workers == 1 &&
                           run_class_at(run, next) == MOMENT_LOST;)
            next++;
        double count = (double)(next - first);
        struct stretch stretch = {run_weight(run) * count * each,
                                  (run_workers(run) - 1) * count * each, (double)first * each};
        if (next > first && stretch.seconds >= least_seconds)
            g_array_append_val(stretches, stretch);
    }
}

// Of the run, and of the runs before it.
static void add_role(struct role_blame *total, enum worker_role role, struct summary *summary,
                     const struct run *run)
{
    total->seconds += run_weight(run) * run_blame_seconds(run, run->role_units[role]);
    g_autoptr(GList) places = run->role_units[role] ? g_hash_table_get_values(run->places) : NULL;
    for (const GList *item = places; item; item = item->next) {
        const struct place_blame *blame = item->data;
        double seconds = run_weight(run) * run_blame_seconds(run, blame->role_units[role]);
        if (seconds <= total->place.seconds)
            continue;
        total->place = place_describe(summary, &blame->place);
        total->place.seconds = seconds;
    }
}

void evidence_add_runs(struct evidence_total *total, struct summary *summary, const GPtrArray *runs)
{
    struct evidence *evidence = &total->evidence;
    const struct run *worst = NULL;
    double most_late = 0;
    double queued_ns = 0;
    double running_ns = 0;
    EACH_POINTER(const struct run, run, runs) {
        struct run_split split = run_split(run);
        double late = run_weight(run) * (split.seconds[MOMENT_LOST] - split.deadlock_seconds);
        worst = late > most_late ? run : worst;
        most_late = MAX(most_late, late);
        queued_ns += (double)run->queued_ns;
        running_ns += (double)run->running_ns;
        evidence->late_rank_seconds +=
            split.lost_rank_seconds - run_workers(run) * split.deadlock_seconds;
        evidence->communication_rank_seconds +=
            run_workers(run) * split.seconds[MOMENT_COMMUNICATION];
        add_role(&evidence->late_threads, ROLE_THREAD, summary, run);
        add_role(&evidence->serial_code, ROLE_SERIAL, summary, run);
        add_stretches(evidence->stretches, run, LEAST_STRETCH_SHARE * summary_run_seconds(summary));
    }
    evidence->turnover = worst ? run_blame_turnover(worst) : NAN;
    evidence->queued_share = queued_ns / running_ns;
    evidence->worst_node = find_worst_node(total);
}
