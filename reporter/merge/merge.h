// SPDX-License-Identifier: GPL-2.0-or-later
// Turns the parts of one or more steps into a summary for each.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

enum merge_outcome {
    MERGE_SETTLED,         // no other part could change the summary
    MERGE_NODES_MISSING,   // some of the step's nodes have not reported
    MERGE_RANKS_ABSENT,    // a run lacks ranks that must have been this step's own tasks
    MERGE_RANKS_ELSEWHERE, // a run lacks ranks that may be in another step
};

struct merge_step {
    int32_t step_id;
    GPtrArray *parts; // handles for the loader; of two parts from one node, the first counts
    // If set, is shown the runs and the span of a complete step before the runs are freed.
    void (*inspect)(struct merge_step *step, const GPtrArray *runs, int64_t from_ns, int64_t to_ns);
    bool all_ports; // else the summary lists only the few most notable

    struct summary *summary; // the caller frees it
    enum merge_outcome outcome;
};

struct part_loader {
    // Returns a part for the caller to free. It may be asked for the same handle three times.
    struct part *(*load)(void *context, void *handle, GError **error);
    void *context;
};

// A run that spans several of the steps is counted in one: the first numbered step, as batch steps
// mostly do other things too. Fails only if the loader does.
bool merge_steps(struct merge_step **steps, size_t count, struct part_loader loader,
                 GError **error);
