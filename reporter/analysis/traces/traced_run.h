// SPDX-License-Identifier: GPL-2.0-or-later
// Takes traced ranks through the merge that parts go through.
#pragma once

#include "reporter/analysis/portrait.h"
#include "reporter/analysis/traces/traced_rank.h"

struct traced_wishes {
    bool detail;
    bool subset; // ranks that have no trace are to be ignored, rather than make it partial
};

// `ranks` holds one or more struct traced_rank of one world, in order of rank and each once. The
// portrait takes their traces.
struct portrait *traced_run_portrait(const GPtrArray *ranks, struct traced_wishes wishes);
