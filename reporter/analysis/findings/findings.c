// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/findings/findings.h"

#include <math.h>

#include "reporter/analysis/findings/finding.h"
#include "reporter/analysis/findings/finding_balance.h"
#include "reporter/analysis/findings/finding_stall.h"
#include "reporter/analysis/merge/timeline.h"
#include "schema/order.h"

// A node's TCP traffic counts from this much each way, and RDMA is idle below this part of it.
#define LEAST_TCP_BYTES 10e6
#define LEAST_TCP_BYTES_PER_SECOND 1e6
#define IDLE_RDMA_SHARE 0.01

// A sound link has a stray error now and then.
#define LEAST_ERRORS 3
#define LEAST_ERRORS_PER_SECOND (2.0 / 60)

#define LEAST_QUEUED_PERCENT 10

struct node_blame {
    const struct run *run;
    const char *node;
    uint64_t units;
};

struct crowded_node {
    const char *node; // NULL for none
    struct crowding crowding;
    uint32_t granted_cpus; // by Slurm; 0 if its ranks may use more
};

struct evidence {
    GArray *lulls;               // struct node_lulls
    guint own_lulls;             // how many of those are not borrowed
    GArray *traffics;            // struct node_traffic
    GArray *blames;              // struct node_blame
    struct crowded_node crowded; // the first by name
    unsigned crowded_count;
    GStringChunk *strings;
};

struct evidence *evidence_new(void)
{
    struct evidence *evidence = g_new(struct evidence, 1);
    *evidence = (struct evidence){
        .lulls = stall_nodes_new(),
        .traffics = g_array_new(false, false, sizeof(struct node_traffic)),
        .blames = g_array_new(false, false, sizeof(struct node_blame)),
        .strings = g_string_chunk_new(512),
    };
    return evidence;
}

void evidence_free(struct evidence *evidence)
{
    g_array_unref(evidence->lulls);
    g_array_unref(evidence->traffics);
    g_array_unref(evidence->blames);
    g_string_chunk_free(evidence->strings);
    g_free(evidence);
}

static bool is_overcommitted(const struct crowded_node *node)
{
    return node->granted_cpus > 0 && node->crowding.ranks > node->granted_cpus;
}

// Ranks that may run on all of a node's CPUs are not bound, however few those are.
static bool is_bound_together(const struct crowding *crowding)
{
    return crowding->allowed_cpus > 0 && crowding->allowed_cpus < crowding->ranks &&
           crowding->allowed_cpus < crowding->node_cpus;
}

// A part's CPUs say nothing if no workviz-node watched it, or if its one task is mpirun's daemon.
static void add_crowding(struct evidence *evidence, const struct part *part)
{
    struct crowded_node node = {g_string_chunk_insert_const(evidence->strings, part->node),
                                part->readings.crowding, part->cpus};
    for (guint i = 0; i < part->pieces->len; i++) {
        const struct piece *piece = &g_array_index(part->pieces, struct piece, i);
        node.crowding.ranks = MAX(node.crowding.ranks, piece->ranks->len);
        if (!part->readings.stall_ns ||
            (part->step_id >= 0 && piece->world_size > part->task_count))
            node.granted_cpus = 0;
    }
    if (!is_overcommitted(&node) && !is_bound_together(&node.crowding) && !node.crowding.threads)
        return;
    if (evidence->crowded_count++ == 0 || strcmp(node.node, evidence->crowded.node) < 0)
        evidence->crowded = node;
}

void evidence_add_part(struct evidence *evidence, const struct part *part,
                       const struct node_traffic *traffic)
{
    stall_add_part(evidence->lulls, part, evidence->strings);
    evidence->own_lulls = evidence->lulls->len;
    g_array_append_vals(evidence->traffics, traffic, 1);
    add_crowding(evidence, part);
}

void evidence_add_blame(struct evidence *evidence, const struct run *run, const char *node,
                        uint64_t units)
{
    struct node_blame blame = {run, g_string_chunk_insert_const(evidence->strings, node), units};
    g_array_append_val(evidence->blames, blame);
}

void evidence_borrow(struct evidence *evidence, const struct evidence *other)
{
    for (guint i = 0; i < other->own_lulls; i++) {
        struct node_lulls node = g_array_index(other->lulls, struct node_lulls, i);
        g_array_ref(node.lulls);
        g_array_append_val(evidence->lulls, node);
    }
}

static void find_tcp_beside_rdma(struct summary *summary, const struct evidence *evidence)
{
    const struct node_traffic *example = NULL;
    double sent = 0;
    double received = 0;
    double rdma = 0;
    for (guint i = 0; i < evidence->traffics->len; i++) {
        const struct node_traffic *node =
            &g_array_index(evidence->traffics, struct node_traffic, i);
        if (!node->rdma_port)
            continue;
        sent += node->ip_sent_bytes;
        received += node->ip_received_bytes;
        rdma += MAX(node->rdma_bytes, 0);
        if (node->ip_port && (!example || strcmp(node->node, example->node) < 0))
            example = node;
    }
    // What nodes send each other is also received. A file system's traffic mostly goes one way.
    double exchanged = MIN(sent, received);
    double least = summary->nodes *
                   fmax(LEAST_TCP_BYTES, LEAST_TCP_BYTES_PER_SECOND * summary->elapsed_seconds);
    if (summary->nodes < 2 || !example || exchanged < least / 2 ||
        exchanged < MAX(sent, received) / 4 || rdma > IDLE_RDMA_SHARE * (sent + received))
        return;

    GString *text = g_string_new(NULL);
    g_string_printf(
        text,
        "The nodes sent %s over TCP/IP (%s on %s) while active RDMA ports (%s) carried "
        "%s of RDMA traffic. The counters are node-wide. Check UCX_TLS, FI_PROVIDER and "
        "OMPI_MCA_btl, and that this MPI, or its container, has RDMA support.",
        size_text(sent).text, example->ip_port, example->node, example->rdma_port,
        size_text(rdma).text);
    finding_add(summary, "slow_transport", text, NULL);
}

static bool has_rising_errors(const struct summary *summary, const struct port_total *port)
{
    return port->errors >= fmax(LEAST_ERRORS, LEAST_ERRORS_PER_SECOND * summary->elapsed_seconds) ||
           (port->error_counters && strstr(port->error_counters, "link_downed"));
}

static void find_port_errors(struct summary *summary)
{
    const struct port_total *worst = NULL;
    unsigned count = 0;
    for (guint i = 0; i < summary->ports->len; i++) {
        const struct port_total *port = &g_array_index(summary->ports, struct port_total, i);
        if (has_rising_errors(summary, port) && count++ == 0)
            worst = port;
    }
    if (!worst)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Errors rose on port %s of %s during the step (%s)", worst->name,
                    worst->node, worst->error_counters ? worst->error_counters : "not named");
    if (count > 1)
        g_string_append_printf(text, ", and on %u more", count - 1);
    g_string_append_printf(text,
                           ". Retries slow every message there. Report the port to the site, and "
                           "meanwhile run with --exclude=%s.",
                           worst->node);
    finding_add(summary, "slow_transport", text, NULL);
}

static void find_crowding(struct summary *summary, const struct evidence *evidence)
{
    const struct crowded_node *node = &evidence->crowded;
    const struct crowding *crowding = &node->crowding;
    if (!node->node)
        return;
    const char *advice = "Check --cpu-bind, and any taskset or numactl in front of the program.";
    GString *text = g_string_new(NULL);
    g_string_printf(text, "On %s, ", node->node);
    if (is_overcommitted(node)) {
        g_string_append_printf(text, "%u ranks ran on the %u CPU%s that Slurm gave the step",
                               crowding->ranks, node->granted_cpus,
                               node->granted_cpus == 1 ? "" : "s");
        advice = "Ask for a CPU for each rank, and leave out --overcommit or --oversubscribe.";
    } else if (is_bound_together(crowding)) {
        g_string_append_printf(text, "%u ranks were bound to %u CPU%s between them",
                               crowding->ranks, crowding->allowed_cpus,
                               crowding->allowed_cpus == 1 ? "" : "s");
    } else {
        g_string_append_printf(text, "a rank's %u threads kept each other off its %u CPU%s",
                               crowding->threads, crowding->thread_cpus,
                               crowding->thread_cpus == 1 ? "" : "s");
        advice = "Give srun a --cpus-per-task that matches OMP_NUM_THREADS.";
    }
    if (crowding->queued_percent >= LEAST_QUEUED_PERCENT)
        g_string_append_printf(text, ", and ranks waited for a CPU %u%% of the time",
                               crowding->queued_percent);
    if (evidence->crowded_count > 1)
        g_string_append_printf(text, "; likewise on %u more node%s", evidence->crowded_count - 1,
                               evidence->crowded_count == 2 ? "" : "s");
    g_string_append_printf(text, ". %s", advice);
    finding_add(summary, "oversubscribed", text, NULL);
}

static int by_node_and_run(const void *left, const void *right)
{
    const struct node_blame *a = left;
    const struct node_blame *b = right;
    int order = strcmp(a->node, b->node);
    return order ? order : ORDER(a->run->id, b->run->id);
}

static void find_worst_node(const struct evidence *evidence, struct time_evidence *time)
{
    g_array_sort(evidence->blames, by_node_and_run);
    const struct node_blame *blames = (const struct node_blame *)evidence->blames->data;
    unsigned nodes = 0;
    double seconds = 0;
    for (guint i = 0; i < evidence->blames->len; i++) {
        if (i == 0 || blames[i].node != blames[i - 1].node) {
            nodes++;
            seconds = 0;
        }
        seconds += run_weight(blames[i].run) * run_blame_seconds(blames[i].run, blames[i].units);
        if (seconds > time->worst_node_seconds) {
            time->worst_node_seconds = seconds;
            time->worst_node = blames[i].node;
        }
    }
    if (nodes < 2)
        time->worst_node = NULL;
}

void findings_draw(struct summary *summary, const struct evidence *evidence, const GPtrArray *runs,
                   bool nodes_missing)
{
    struct time_evidence time = {.runs = runs};
    struct stall stall;
    if (runs && stall_find(evidence->lulls, &stall) && stall.serious) {
        finding_stall(summary, &stall, (struct stall_scope){.nodes_missing = nodes_missing});
        if (stall.outside == 0)
            time.stalled_communication_seconds = (double)stall.ns / 1e9;
        else if (stall.waiting + stall.ended >= stall.outside)
            time.stalled_lost_seconds = (double)stall.ns / 1e9;
    }
    find_crowding(summary, evidence);
    find_tcp_beside_rdma(summary, evidence);
    find_port_errors(summary);
    if (runs && summary->status == STATUS_COMPLETE) {
        find_worst_node(evidence, &time);
        findings_of_time(summary, &time);
    }
}
