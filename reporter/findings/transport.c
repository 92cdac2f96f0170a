// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/rules.h"

// A node's TCP traffic counts from this much each way, and RDMA is idle below this part of it.
#define LEAST_TCP_BYTES 10e6
#define LEAST_TCP_BYTES_PER_SECOND 1e6
#define IDLE_RDMA_SHARE 0.01

// A sound link has a stray error now and then.
#define LEAST_ERRORS 3
#define LEAST_ERRORS_PER_SECOND (2.0 / 60)

static void find_tcp_beside_rdma(struct summary *summary, const struct evidence *evidence)
{
    const struct node_traffic *example = NULL;
    double sent = 0;
    double received = 0;
    double rdma = 0;
    EACH(const struct node_traffic, node, evidence->traffics) {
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
    finding_add(summary->findings, "slow_transport", "tcp_beside_rdma", NAN,
                FACTS(FACT_TEXT("node", example->node), FACT_TEXT("ip_port", example->ip_port),
                      FACT_TEXT("rdma_port", example->rdma_port), FACT_NUMBER("ip_bytes", sent),
                      FACT_NUMBER("rdma_bytes", rdma)));
}

static bool has_rising_errors(const struct summary *summary, const struct port_total *port)
{
    return port->errors >= fmax(LEAST_ERRORS, LEAST_ERRORS_PER_SECOND * summary->elapsed_seconds) ||
           (port->error_counters && strstr(port->error_counters, "link_downed +"));
}

static json_object *facts_of_port(const struct port_total *port)
{
    return FACTS(FACT_TEXT("node", port->node), FACT_TEXT("port", port->name),
                 FACT_TEXT("counters", port->error_counters));
}

static void find_port_errors(struct summary *summary)
{
    const struct port_total *worst = NULL;
    unsigned count = 0;
    EACH(const struct port_total, port, summary->ports)
        if (has_rising_errors(summary, port) && count++ == 0)
            worst = port;
    if (worst)
        finding_add(summary->findings, "slow_transport", "port_errors", NAN,
                    FACTS_ADD(facts_of_port(worst), FACT_NUMBER("more_ports", count - 1)));
}

static void find_saturated_port(struct summary *summary)
{
    EACH(const struct port_total, port, summary->ports) {
        if (port_is_saturated(port) && !has_rising_errors(summary, port)) {
            finding_add(summary->findings, "slow_transport", "saturated_counter", NAN,
                        facts_of_port(port));
            return;
        }
    }
}

void find_slow_transport(struct summary *summary, const struct evidence *evidence)
{
    find_tcp_beside_rdma(summary, evidence);
    find_port_errors(summary);
    find_saturated_port(summary);
}
