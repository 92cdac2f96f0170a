// SPDX-License-Identifier: GPL-2.0-or-later
// Adds up the ports of a step's nodes.
#pragma once

#include "reporter/findings/findings.h"

// Lists a node's ports in the summary: those that had traffic or errors, and active RDMA ones.
// False if it has no readings of any.
bool network_add(struct summary *summary, const struct part *part, struct node_traffic *traffic);

// Sorts the list, and sets the totals if `whole`, which is that every node was added.
void network_report(struct summary *summary, bool whole);
