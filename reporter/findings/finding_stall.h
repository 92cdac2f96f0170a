// SPDX-License-Identifier: GPL-2.0-or-later
// A stall in words: who waits, who does not, what CPUs and network do, and what to try.
#pragma once

#include "reporter/findings/stall.h"
#include "reporter/model/summary.h"

struct stall_scope {
    bool going_on;
    bool nodes_missing;
};

void finding_stall(struct summary *summary, const struct stall *stall, struct stall_scope scope);
