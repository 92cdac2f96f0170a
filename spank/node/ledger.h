// SPDX-License-Identifier: GPL-2.0-or-later
// Shares a node's energy among the steps on it, so that no joule is counted twice.
#pragma once

#include "schema/part.h"

struct ledger_entry {
    uint32_t job_id;
    uint32_t cpus;
    bool script;     // a batch or interactive step, which yields to its job's other steps
    int64_t from_ns; // on the monotonic clock
    int64_t to_ns;   // INT64_MAX while the step runs

    int64_t covered_ns; // how much of the step had readings
    double node_microjoules;
    double step_microjoules;
    bool shared;
};

// Books the energy of an interval, taken as even over it. At each moment the running steps share
// it by their CPUs.
void ledger_book(struct ledger_entry **entries, size_t count, int64_t from_ns, int64_t to_ns,
                 uint64_t microjoules);

// Fills in the figures of a step that has ended. False if readings cover under 99% of it, or the
// counters did not move.
bool ledger_settle(const struct ledger_entry *entry, struct part_energy *energy);
