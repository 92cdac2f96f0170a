// SPDX-License-Identifier: GPL-2.0-or-later
// Rolls the runs of one step up into its summary.
#pragma once

#include "reporter/merge/run.h"
#include "reporter/model/summary.h"

// Fills in what the outlines alone tell: the executable, the counts of runs and ranks, and
// each run's weight.
void rollup_outlines(struct summary *summary, const GPtrArray *runs);

// Fills in the rest. Every run must be whole and blamed, and the elapsed time set to the span.
void rollup_measurements(struct summary *summary, const GPtrArray *runs, int64_t from_ns,
                         int64_t to_ns);

// Appends a struct call_total for every call, kernel or region of the runs, in no order.
void rollup_calls(struct summary *summary, const GPtrArray *runs, enum event_kind kind,
                  GArray *totals);
