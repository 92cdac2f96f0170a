// SPDX-License-Identifier: GPL-2.0-or-later
// Takes traced ranks through the merge that parts go through.
#pragma once

#include "reporter/model/traced_rank.h"
#include "reporter/timeline/profile.h"

struct traced_options {
    bool detail;
    bool subset; // ranks that have no trace are to be ignored, rather than make it partial
};

// `ranks` holds one or more struct traced_rank of one world, in order of rank and each once. The
// profile takes their traces.
struct profile *traced_run_profile(const GPtrArray *ranks, struct traced_options options);
