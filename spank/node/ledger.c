// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/ledger.h"

#define LEAST_COVERAGE 0.99

static bool runs_at(const struct ledger_entry *entry, int64_t time_ns)
{
    return entry->from_ns <= time_ns && time_ns < entry->to_ns;
}

static double weight_at(const struct ledger_entry *entry, struct ledger_entry **entries,
                        size_t count, int64_t time_ns)
{
    if (!runs_at(entry, time_ns))
        return 0;
    for (size_t i = 0; entry->script && i < count; i++)
        if (entries[i]->job_id == entry->job_id && !entries[i]->script &&
            runs_at(entries[i], time_ns))
            return 0;
    return MAX(entry->cpus, 1);
}

// The first time after `from_ns` at which a step starts or ends; `to_ns` at the latest.
static int64_t next_change(struct ledger_entry **entries, size_t count, int64_t from_ns,
                           int64_t to_ns)
{
    for (size_t i = 0; i < count; i++) {
        if (entries[i]->from_ns > from_ns)
            to_ns = MIN(to_ns, entries[i]->from_ns);
        if (entries[i]->to_ns > from_ns)
            to_ns = MIN(to_ns, entries[i]->to_ns);
    }
    return to_ns;
}

void ledger_book(struct ledger_entry **entries, size_t count, int64_t from_ns, int64_t to_ns,
                 uint64_t microjoules)
{
    for (int64_t at_ns = from_ns, next_ns; at_ns < to_ns; at_ns = next_ns) {
        next_ns = next_change(entries, count, at_ns, to_ns);
        double slice = (double)microjoules * (double)(next_ns - at_ns) / (double)(to_ns - from_ns);
        double total_weight = 0;
        for (size_t i = 0; i < count; i++)
            total_weight += weight_at(entries[i], entries, count, at_ns);

        for (size_t i = 0; i < count; i++) {
            struct ledger_entry *entry = entries[i];
            if (!runs_at(entry, at_ns))
                continue;
            double share = weight_at(entry, entries, count, at_ns) / total_weight;
            entry->covered_ns += next_ns - at_ns;
            entry->node_microjoules += slice;
            entry->step_microjoules += slice * share;
            entry->shared |= share > 0 && share < 1;
        }
    }
}

bool ledger_settle(const struct ledger_entry *entry, struct part_energy *energy)
{
    if (entry->node_microjoules <= 0)
        return false;
    double coverage = (double)entry->covered_ns / (double)(entry->to_ns - entry->from_ns);
    if (coverage < LEAST_COVERAGE)
        return false;

    energy->node_microjoules = (uint64_t)(entry->node_microjoules / coverage + 0.5);
    energy->step_microjoules = (uint64_t)(entry->step_microjoules / coverage + 0.5);
    energy->shared = entry->shared;
    return true;
}
