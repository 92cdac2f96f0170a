// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/ledger.h"

void ledger_entry_clear(struct ledger_entry *entry)
{
    for (int id = 0; id < SENSOR_COUNT; id++)
        g_clear_pointer(&entry->accounts[id], g_free);
    entry->measured = false;
}

static bool runs_at(const struct ledger_entry *entry, int64_t time_ns)
{
    return entry->from_ns <= time_ns && time_ns < entry->to_ns;
}

static int precedence(const struct ledger_entry *entry)
{
    return entry->cpus == 0 ? 0 : entry->script ? 1 : 2;
}

static double weight_at(const struct ledger_entry *entry, const GPtrArray *entries, int64_t time_ns)
{
    if (!runs_at(entry, time_ns))
        return 0;
    for (guint i = 0; precedence(entry) < 2 && i < entries->len; i++) {
        const struct ledger_entry *other = entries->pdata[i];
        if (other->job_id == entry->job_id && precedence(other) > precedence(entry) &&
            runs_at(other, time_ns))
            return 0;
    }
    return MAX(entry->cpus, 1);
}

// The first time after `from_ns` at which a step starts or ends; `to_ns` at the latest.
static int64_t next_change(const GPtrArray *entries, int64_t from_ns, int64_t to_ns)
{
    for (guint i = 0; i < entries->len; i++) {
        const struct ledger_entry *entry = entries->pdata[i];
        if (entry->from_ns > from_ns)
            to_ns = MIN(to_ns, entry->from_ns);
        if (entry->to_ns > from_ns)
            to_ns = MIN(to_ns, entry->to_ns);
    }
    return to_ns;
}

void ledger_book(const GPtrArray *entries, enum sensor_id id, const struct meter_reading *reading,
                 double gpu_watts)
{
    const struct energy_span *span = &reading->span;
    double microjoules_per_ns = span->microjoules / (double)(span->to_ns - span->from_ns);
    for (int64_t at_ns = span->from_ns, next_ns; at_ns < span->to_ns; at_ns = next_ns) {
        next_ns = next_change(entries, at_ns, span->to_ns);
        double total_weight = 0;
        for (guint i = 0; i < entries->len; i++)
            total_weight += weight_at(entries->pdata[i], entries, at_ns);

        for (guint i = 0; i < entries->len; i++) {
            struct ledger_entry *entry = entries->pdata[i];
            if (!entry->measured || !runs_at(entry, at_ns))
                continue;
            if (!entry->accounts[id])
                entry->accounts[id] = account_new(reading->facts);
            struct energy_span slice = {at_ns - entry->from_ns, next_ns - entry->from_ns,
                                        microjoules_per_ns * (double)(next_ns - at_ns)};
            account_add(entry->accounts[id], slice, weight_at(entry, entries, at_ns) / total_weight,
                        gpu_watts);
        }
    }
}
