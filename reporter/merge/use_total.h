// SPDX-License-Identifier: GPL-2.0-or-later
// Adds up what a step's processes used of its nodes, in the order of their names.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

struct use_total *use_total_new(void);
void use_total_free(struct use_total *total);

// Once for each node.
void use_total_add(struct use_total *total, const struct part *part);

// A figure is known only if each of `nodes` has it. The span is the timelines', with the
// suspensions cut out. The summary must have its culprits.
void use_total_report(struct use_total *total, struct summary *summary, uint32_t nodes,
                      const GArray *suspensions, struct interval span);
