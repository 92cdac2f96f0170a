// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/network.h"

#include <math.h>

#include "schema/base/order.h"

static struct port_total total_of(const struct part_port *port)
{
    return (struct port_total){
        .kind = port_kind_name(port->kind),
        .sent_bytes = port_count(port, PORT_SENT_BYTES),
        .received_bytes = port_count(port, PORT_RECEIVED_BYTES),
        .sent_packets = port_count(port, PORT_SENT_PACKETS),
        .received_packets = port_count(port, PORT_RECEIVED_PACKETS),
        .errors = port_count(port, PORT_ERRORS),
    };
}

bool network_add(struct summary *summary, const struct part *part, struct node_traffic *traffic)
{
    // An RDMA port counts IPoIB's bytes with their headers.
    const double ipoib_overhead = 1.1;
    double busiest = 0;
    *traffic = (struct node_traffic){.node = summary_text(summary, part->node)};
    EACH(const struct part_port, port, part->readings.ports) {
        struct port_total total = total_of(port);
        double bytes = total.sent_bytes + total.received_bytes;
        bool rdma = port->kind == PORT_RDMA;
        bool faulty = total.errors > 0 || strstr(port->error_counters, PORT_SATURATED);
        if (!faulty && (port->active ? !rdma && bytes == 0 : !(bytes > 0)))
            continue;
        total.node = traffic->node;
        total.name = summary_text(summary, port->name);
        total.error_counters =
            summary_text(summary, port->error_counters[0] ? port->error_counters : NULL);
        g_array_append_val(summary->ports, total);

        if (rdma) {
            traffic->rdma_port =
                traffic->rdma_port || !port->active ? traffic->rdma_port : total.name;
            traffic->rdma_bytes += bytes;
        } else if (!isnan(bytes)) {
            traffic->ip_port = bytes > busiest ? total.name : traffic->ip_port;
            busiest = MAX(busiest, bytes);
            traffic->ip_sent_bytes += total.sent_bytes;
            traffic->ip_received_bytes += total.received_bytes;
            traffic->rdma_bytes -= port->kind == PORT_IPOIB ? ipoib_overhead * bytes : 0;
        }
    }
    if (isnan(traffic->rdma_bytes))
        traffic->rdma_port = NULL;
    return part->readings.ports->len > 0;
}

static int descending(double a, double b)
{
    a = isnan(a) ? 0 : a;
    b = isnan(b) ? 0 : b;
    return ORDER(b, a);
}

static int most_notable_first(const void *left, const void *right)
{
    const struct port_total *a = left;
    const struct port_total *b = right;
    int order = port_is_saturated(b) - port_is_saturated(a);
    if (order == 0)
        order = descending(a->errors, b->errors);
    if (order == 0)
        order = descending(a->sent_bytes + a->received_bytes, b->sent_bytes + b->received_bytes);
    if (order == 0)
        order = strcmp(a->node, b->node);
    return order ? order : strcmp(a->name, b->name);
}

// Adds to a total that is NaN until it has a first term. An unknown term makes it infinite.
static void add_term(double *total, double term)
{
    *total = (isnan(*total) ? 0 : *total) + (isnan(term) ? INFINITY : term);
}

void network_report(struct summary *summary, bool whole)
{
    g_array_sort(summary->ports, most_notable_first);
    if (whole || summary->ports->len > 0)
        summary->network_scope = "node";
    if (!whole)
        return;

    summary->ip_sent_bytes = summary->ip_received_bytes = summary->port_errors = 0;
    EACH(const struct port_total, port, summary->ports) {
        bool rdma = strcmp(port->kind, port_kind_name(PORT_RDMA)) == 0;
        add_term(rdma ? &summary->rdma_sent_bytes : &summary->ip_sent_bytes, port->sent_bytes);
        add_term(rdma ? &summary->rdma_received_bytes : &summary->ip_received_bytes,
                 port->received_bytes);
        add_term(&summary->port_errors, port->errors);
    }
    double *const totals[] = {&summary->rdma_sent_bytes, &summary->rdma_received_bytes,
                              &summary->ip_sent_bytes, &summary->ip_received_bytes,
                              &summary->port_errors};
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        *totals[i] = isinf(*totals[i]) ? NAN : *totals[i];
}
