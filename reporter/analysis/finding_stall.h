// SPDX-License-Identifier: GPL-2.0-or-later
// A stall in words: who waits, who does not, what CPUs and network do, and what to try.
#pragma once

#include "reporter/analysis/stall.h"
#include "reporter/analysis/summary.h"

enum stall_scope {
    STALL_OF_STEP,
    STALL_OF_SOME_NODES, // the others have not reported
    STALL_GOING_ON,
};

void finding_stall(struct summary *summary, const struct stall *stall, enum stall_scope scope);
