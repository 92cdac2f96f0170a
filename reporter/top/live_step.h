// SPDX-License-Identifier: GPL-2.0-or-later
// What the nodes' snapshots add up to for each step of a job.
#pragma once

#include "reporter/findings/stall.h"
#include "reporter/model/summary.h"
#include "reporter/top/snapshot.h"

struct live_step {
    // Its step_id, executable, ranks, lost figures over elapsed_seconds, culprits, places and
    // findings, as far as they are known.
    struct summary *summary;
    bool whole;       // every rank has been heard of
    struct stall now; // who waits at present, and since when no call has completed
    bool calls_left_out;
};

// Returns an array of struct live_step, whose texts may be the snapshots'. `snapshots` has one for
// each node, or NULL. A run that spans steps, as under mpirun, is one step.
GArray *live_steps_of(const GPtrArray *snapshots);
