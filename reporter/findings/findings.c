// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/findings.h"

#include <math.h>

#include "reporter/findings/finding.h"
#include "reporter/findings/finding_balance.h"
#include "reporter/findings/finding_crowding.h"
#include "reporter/findings/finding_stall.h"
#include "schema/base/order.h"

// A node's TCP traffic counts from this much each way, and RDMA is idle below this part of it.
#define LEAST_TCP_BYTES 10e6
#define LEAST_TCP_BYTES_PER_SECOND 1e6
#define IDLE_RDMA_SHARE 0.01

// A sound link has a stray error now and then.
#define LEAST_ERRORS 3
#define LEAST_ERRORS_PER_SECOND (2.0 / 60)

struct node_blame {
    const struct run *run;
    const char *node;
    uint32_t ranks;
    uint64_t units;
};

struct evidence {
    GArray *lulls;    // struct node_lulls
    guint own_lulls;  // how many of those are not borrowed
    GArray *traffics; // struct node_traffic
    GArray *blames;   // struct node_blame
    struct crowded_nodes crowded;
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

void evidence_add_part(struct evidence *evidence, const struct part *part,
                       const struct node_traffic *traffic)
{
    stall_add_part(evidence->lulls, part, evidence->strings);
    evidence->own_lulls = evidence->lulls->len;
    g_array_append_vals(evidence->traffics, traffic, 1);
    crowded_nodes_add(&evidence->crowded, part, evidence->strings);
}

void evidence_add_blame(struct evidence *evidence, const struct run *run, const char *node,
                        uint32_t ranks, uint64_t units)
{
    struct node_blame blame = {run, g_string_chunk_insert_const(evidence->strings, node), ranks,
                               units};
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
           (port->error_counters && strstr(port->error_counters, "link_downed +"));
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
                           ". The counters are node-wide, and retries can slow messages there. "
                           "Report the port to the site, and "
                           "meanwhile run with --exclude=%s.",
                           worst->node);
    finding_add(summary, "slow_transport", text, NULL);
}

static void find_saturated_port(struct summary *summary)
{
    for (guint i = 0; i < summary->ports->len; i++) {
        const struct port_total *port = &g_array_index(summary->ports, struct port_total, i);
        if (!network_is_saturated(port) || has_rising_errors(summary, port))
            continue;
        GString *text = g_string_new(NULL);
        g_string_printf(text,
                        "An error counter of port %s of %s has stopped at its maximum (%s), so the "
                        "port's errors during the step cannot be counted. Ask the site to check "
                        "the link and reset its counters.",
                        port->name, port->node, port->error_counters);
        finding_add(summary, "slow_transport", text, NULL);
        return;
    }
}

// Most obstacles are met by programs that have nothing to do with MPI, and take no time.
static void find_unmeasured(struct summary *summary, const char *obstacle)
{
    double seconds = summary->elapsed_seconds - summary_run_seconds(summary) -
                     summary->startup_seconds - summary->paused_seconds;
    if (!obstacle || !finding_matters(summary, seconds))
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "For %s (%.0f%% of the step) no MPI program was seen, but one could have been "
                    "missed: %s.",
                    finding_time(summary, seconds), 100 * seconds / summary->elapsed_seconds,
                    obstacle);
    finding_add(summary, "unmeasured", text, NULL);
}

static int by_node_and_run(const void *left, const void *right)
{
    const struct node_blame *a = left;
    const struct node_blame *b = right;
    int order = strcmp(a->node, b->node);
    return order ? order : ORDER(a->run->id, b->run->id);
}

static struct node_share find_worst_node(const struct evidence *evidence)
{
    g_array_sort(evidence->blames, by_node_and_run);
    const struct node_blame *blames = (const struct node_blame *)evidence->blames->data;
    struct node_share worst = {0};
    double seconds = 0;
    double rank_seconds = 0;
    for (guint i = 0; i < evidence->blames->len; i++) {
        const struct node_blame *blame = &blames[i];
        if (i > 0 && blame->node != blame[-1].node)
            seconds = rank_seconds = 0;
        double more = run_weight(blame->run) * run_blame_seconds(blame->run, blame->units);
        seconds += more;
        rank_seconds += more * blame->ranks / blame->run->world_size;
        if (seconds > worst.seconds)
            worst = (struct node_share){blame->node, seconds, rank_seconds / seconds};
    }
    return worst;
}

static void find_stall(struct summary *summary, const struct evidence *evidence,
                       struct findings_scope scope, struct time_evidence *time)
{
    g_autoptr(GArray) nodes = stall_nodes_cut(evidence->lulls, scope.suspensions);
    struct stall stall;
    if (!stall_find(nodes, &stall) || !stall.serious)
        return;
    finding_stall(summary, &stall, (struct stall_scope){.nodes_missing = scope.nodes_missing});
    double seconds = (double)stall.ns / 1e9;
    if (stall.outside == 0)
        time->stalled_communication_seconds =
            stall.lasted ? fmax(seconds - summary->deadlock_seconds, 0) : seconds;
    else if (stall.waiting + stall.ended >= stall.outside)
        time->stalled_lost_seconds = seconds;
}

void findings_draw(struct summary *summary, const struct evidence *evidence,
                   struct findings_scope scope)
{
    struct time_evidence time = {.runs = scope.runs};
    if (scope.runs)
        find_stall(summary, evidence, scope, &time);
    finding_crowding(summary, &evidence->crowded);
    find_tcp_beside_rdma(summary, evidence);
    find_port_errors(summary);
    find_saturated_port(summary);
    if (scope.runs && summary->status == STATUS_COMPLETE) {
        time.worst_node = find_worst_node(evidence);
        findings_of_time(summary, &time);
        find_unmeasured(summary, scope.obstacle);
    }
}
