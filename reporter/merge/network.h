// SPDX-License-Identifier: GPL-2.0-or-later
// Adds up the ports of a step's nodes.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

enum { NETWORK_MOST_LISTED = 8 };

// One node's traffic, sent and received, as evidence of the transport that it used.
struct node_traffic {
    const char *node;
    const char *rdma_port; // one that was active; NULL if none was, or a count is unknown
    const char *ip_port;   // the busiest
    double rdma_bytes;     // less what IPoIB put on those ports
    double ip_sent_bytes;
    double ip_received_bytes;
};

// Lists a node's ports in the summary: those that had traffic or errors, and active RDMA ones.
// False if it has no readings of any.
bool network_add(struct summary *summary, const struct part *part, struct node_traffic *traffic);

// Sorts the list, and sets the totals if `whole`, which is that every node was added.
void network_report(struct summary *summary, bool whole);

// Whether one of its error counters has stopped at its maximum.
bool network_is_saturated(const struct port_total *port);
