// SPDX-License-Identifier: GPL-2.0-or-later
// The power and the ports' throughput of some nodes, with a short history.
#pragma once

#include "reporter/top/frame.h"
#include "reporter/top/snapshot.h"

struct gauges *gauges_new(void);
void gauges_free(struct gauges *gauges);

// Takes in one refresh: a snapshot for each node, or NULL.
void gauges_update(struct gauges *gauges, const GPtrArray *snapshots);

void gauges_draw(const struct gauges *gauges, struct frame *frame);
