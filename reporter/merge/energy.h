// SPDX-License-Identifier: GPL-2.0-or-later
// Adds up the energy of a step's nodes. All sums are of integers, so order cannot matter.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

struct energy_total *energy_total_new(void);
void energy_total_free(struct energy_total *total);

// Once for each node.
void energy_total_add(struct energy_total *total, const struct part *part);

// Makes the one node of a script's total a node of a step's too, for the step's time. `weight` is
// the step's share of that node over the script's.
void energy_total_borrow(struct energy_total *total, struct energy_total *script,
                         struct interval when, double weight);

// Energy is known only if each of the summary's nodes has a figure. The span is the timelines',
// with the suspensions cut out.
void energy_total_report(const struct energy_total *total, struct summary *summary,
                         const GArray *suspensions, int64_t from_ns, int64_t to_ns);
