// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/energy.h"

#include <math.h>

#include "reporter/merge/suspensions.h"
#include "schema/base/order.h"

struct node_energy {
    int64_t opened_ns;
    int64_t closed_ns;
    struct part_energy energy; // whose source is in `sources`
};

struct energy_total {
    GArray *nodes; // struct node_energy, of those that have a figure
    GStringChunk *sources;
    __uint128_t covered_ns;
    __uint128_t node_ns;
    uint64_t lent_microjoules; // a script's, to its steps
    uint64_t lent_gpu_microjoules;
    uint32_t node_count;
    uint32_t lacks; // a bit for each enum energy_lack of the nodes that have no figure
};

struct energy_total *energy_total_new(void)
{
    struct energy_total *total = g_new0(struct energy_total, 1);
    total->nodes = g_array_new(false, false, sizeof(struct node_energy));
    total->sources = g_string_chunk_new(64);
    return total;
}

void energy_total_free(struct energy_total *total)
{
    g_string_chunk_free(total->sources);
    g_array_unref(total->nodes);
    g_free(total);
}

static int64_t running_ns(const struct part *part)
{
    int64_t ns = part->closed_ns - part->opened_ns;
    for (guint i = 0; i < part->suspensions->len; i++) {
        struct interval stop = g_array_index(part->suspensions, struct interval, i);
        ns -= MAX(MIN(stop.to_ns, part->closed_ns) - MAX(stop.from_ns, part->opened_ns), 0);
    }
    return ns;
}

void energy_total_add(struct energy_total *total, const struct part *part)
{
    struct node_energy node = {part->opened_ns, part->closed_ns, part->readings.energy};
    struct part_energy *energy = &node.energy;
    int64_t length_ns = running_ns(part);
    bool known = energy->source[0] && length_ns > 0;
    if (known && energy->covers == 0) { // a part of version 1
        energy->covers =
            strcmp(energy->source, "rapl") == 0 ? COVERS_CPU | COVERS_MEMORY : COVERS_NODE;
        energy->covered_ns = length_ns;
    }
    total->node_count++;
    total->node_ns += (uint64_t)length_ns;
    total->covered_ns += (uint64_t)MIN(energy->covered_ns, length_ns);
    if (known) {
        energy->source = g_string_chunk_insert_const(total->sources, energy->source);
        g_array_append_val(total->nodes, node);
    } else {
        total->lacks |= 1U << energy->lack;
    }
}

// From its bins, or else over its whole time.
static double watts_during(const struct node_energy *node, double mean_watts, struct interval when)
{
    const struct part_energy *energy = &node->energy;
    double deciwatt_ns = 0;
    double all_ns = 0;
    int64_t from_ns = node->opened_ns;
    for (uint32_t bin = 0; bin < energy->bin_count && from_ns < when.to_ns; bin++) {
        int64_t ns = MIN(from_ns + energy->bin_ns, when.to_ns) - MAX(from_ns, when.from_ns);
        if (ns > 0 && energy->deciwatts[bin]) {
            deciwatt_ns += (double)energy->deciwatts[bin] * (double)ns;
            all_ns += (double)ns;
        }
        from_ns += energy->bin_ns;
    }
    return all_ns > 0 ? deciwatt_ns / all_ns / 10 : mean_watts;
}

static uint64_t part_of(uint64_t microjoules, double part)
{
    return part < 1 ? (uint64_t)((double)microjoules * part) : microjoules;
}

void energy_total_borrow(struct energy_total *total, struct energy_total *script,
                         struct interval when, double weight)
{
    int64_t length_ns = (int64_t)(total->node_ns / total->node_count++);
    total->node_ns += (uint64_t)length_ns;
    total->lacks |= script->lacks;
    if (script->nodes->len == 0)
        return;

    struct node_energy node = g_array_index(script->nodes, struct node_energy, 0);
    struct part_energy *energy = &node.energy;
    double mean_watts = (double)energy->node_microjoules * 1e3 / (double)script->node_ns;
    double watts = watts_during(&node, mean_watts, when);
    double part = watts / mean_watts * (double)length_ns / (double)script->node_ns;
    energy->source = g_string_chunk_insert_const(total->sources, energy->source);
    energy->node_microjoules = part_of(energy->node_microjoules, part);
    energy->step_microjoules = part_of(energy->step_microjoules, part * weight);
    energy->gpu_microjoules = part_of(energy->gpu_microjoules, part * weight);
    energy->peak_deciwatts = energy->deciwatts[0] = (uint32_t)fmin(10 * watts, UINT32_MAX);
    energy->bin_count = MIN(energy->bin_count, 1);
    energy->bin_ns = when.to_ns - when.from_ns;
    node.opened_ns = when.from_ns;
    node.closed_ns = when.to_ns;
    g_array_append_val(total->nodes, node);
    total->covered_ns += script->covered_ns * (uint64_t)length_ns / script->node_ns;
    script->lent_microjoules += energy->step_microjoules;
    script->lent_gpu_microjoules += energy->gpu_microjoules;
}

static void add_once(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

static const char *join(struct summary *summary, GPtrArray *texts, const char *between)
{
    g_ptr_array_sort(texts, order_texts);
    g_ptr_array_add(texts, NULL);
    g_autofree char *joined = g_strjoinv(between, (char **)texts->pdata);
    return summary_text(summary, joined);
}

static void report_sources(const struct energy_total *total, struct summary *summary)
{
    enum { MOST_SOURCES = 8 };
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) covers = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < total->nodes->len; i++) {
        const struct part_energy *energy =
            &g_array_index(total->nodes, struct node_energy, i).energy;
        g_auto(GStrv) names = g_strsplit(energy->source, "+", MOST_SOURCES);
        for (char **name = names; *name && sources->len < MOST_SOURCES; name++)
            add_once(sources, *name);
        add_once(covers, covers_name(energy->covers));
        summary->energy_simulated |= energy->simulated;
        summary->energy_estimated |= energy->shared;
    }
    summary->energy_source = join(summary, sources, "+");
    summary->energy_covers = join(summary, covers, ",");
}

struct power_slice {
    __uint128_t deciwatt_ns;
    __uint128_t ns; // summed over the nodes that have readings in it
};

static int64_t slice_edge(int64_t from_ns, int64_t to_ns, size_t index, size_t count)
{
    return from_ns + (int64_t)((__int128_t)(to_ns - from_ns) * index / count);
}

static void slice_node(const struct node_energy *node, const GArray *suspensions, int64_t from_ns,
                       int64_t to_ns, struct power_slice *slices, size_t count)
{
    const struct part_energy *energy = &node->energy;
    size_t slice = 0;
    int64_t bin_ns = node->opened_ns;
    for (uint32_t bin = 0; bin < energy->bin_count && bin_ns < node->closed_ns; bin++) {
        int64_t at_ns = suspensions_cut(suspensions, bin_ns);
        bin_ns = MIN(bin_ns + energy->bin_ns, node->closed_ns);
        int64_t end_ns = suspensions_cut(suspensions, bin_ns);
        while (slice < count && at_ns < end_ns) {
            int64_t edge_ns = slice_edge(from_ns, to_ns, slice + 1, count);
            int64_t next_ns = CLAMP(edge_ns, at_ns, end_ns);
            uint64_t ns = energy->deciwatts[bin] ? (uint64_t)(next_ns - at_ns) : 0;
            slices[slice].deciwatt_ns += (__uint128_t)energy->deciwatts[bin] * ns;
            slices[slice].ns += ns;
            slice += edge_ns <= end_ns;
            at_ns = next_ns;
        }
    }
}

// A node's mean watts in each slice, or NaN. The caller frees them.
static double *slice_watts(const struct energy_total *total, const GArray *suspensions,
                           int64_t from_ns, int64_t to_ns, size_t count)
{
    struct power_slice *slices = g_new0(struct power_slice, count);
    for (guint i = 0; i < total->nodes->len; i++)
        slice_node(&g_array_index(total->nodes, struct node_energy, i), suspensions, from_ns, to_ns,
                   slices, count);
    double *watts = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        watts[i] = slices[i].ns ? (double)slices[i].deciwatt_ns / (double)slices[i].ns / 10 : NAN;
    g_free(slices);
    return watts;
}

// NULL if the parts do not say.
static const char *why_unknown(const struct energy_total *total, const struct summary *summary)
{
    if (total->lacks & 1U << LACK_PUBLISHED)
        return REASON_UNPUBLISHED;
    if (total->lacks & 1U << LACK_SENSOR)
        return total->nodes->len > 0 ? "on some of its nodes no sensor gave a reading"
                                     : "no sensor gave a reading";
    if (total->lacks & 1U << LACK_TIME)
        return "the step was too short for the sensors";
    if (total->lacks & 1U << LACK_READINGS)
        return "the sensors gave too few readings";
    return total->node_count < summary->nodes ? "some of its nodes did not report" : NULL;
}

void energy_total_report(const struct energy_total *total, struct summary *summary,
                         const GArray *suspensions, int64_t from_ns, int64_t to_ns)
{
    summary->energy_reason = why_unknown(total, summary);
    if (total->covered_ns > 0)
        summary->energy_coverage = round(1e4 * (double)total->covered_ns / (double)total->node_ns *
                                         MIN(total->node_count / summary->nodes, 1)) /
                                   1e4;
    if (total->nodes->len == 0 || total->nodes->len < MAX(summary->nodes, total->node_count))
        return;

    __uint128_t node_microjoules = 0;
    __uint128_t step_microjoules = 0;
    __uint128_t gpu_microjoules = 0;
    bool all_have_gpus = true;
    bool all_have_bins = true;
    uint32_t peak_deciwatts = 0;
    for (guint i = 0; i < total->nodes->len; i++) {
        const struct part_energy *energy =
            &g_array_index(total->nodes, struct node_energy, i).energy;
        node_microjoules += energy->node_microjoules;
        step_microjoules += energy->step_microjoules;
        gpu_microjoules += energy->gpu_microjoules;
        all_have_gpus &= energy->gpu_microjoules > 0;
        all_have_bins &= energy->bin_count > 0;
        peak_deciwatts = MAX(peak_deciwatts, energy->peak_deciwatts);
    }
    step_microjoules -= MIN(total->lent_microjoules, step_microjoules);
    gpu_microjoules -= MIN(total->lent_gpu_microjoules, gpu_microjoules);
    report_sources(total, summary);
    summary->energy_joules = (double)step_microjoules / 1e6;
    summary->mean_node_watts = (double)node_microjoules * 1e3 / (double)total->node_ns;
    if (all_have_gpus)
        summary->gpu_energy_joules = (double)gpu_microjoules / 1e6;
    if (!all_have_bins)
        return;

    summary->peak_node_watts = fmax(peak_deciwatts / 10.0, summary->mean_node_watts);
    g_autofree double *watts = slice_watts(total, suspensions, from_ns, to_ns, SUMMARY_SLICES);
    for (size_t i = 0; i < SUMMARY_SLICES; i++)
        watts[i] = round(watts[i]);
    g_array_append_vals(summary->watts_timeline, watts, SUMMARY_SLICES);
}
