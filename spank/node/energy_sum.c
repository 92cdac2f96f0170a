// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/energy_sum.h"

#define LEAST_COVERAGE 0.99
#define PEAK_WINDOW_NS 0.9e9
#define FINEST_BIN_NS (INT64_C(1) << 26)

struct energy_sum *energy_sum_new(struct sensor_facts facts)
{
    struct energy_sum *sum = g_new0(struct energy_sum, 1);
    sum->facts = facts;
    sum->bin_ns = FINEST_BIN_NS;
    return sum;
}

static double watts_of(struct bin bin)
{
    return bin.covered_ns > 0 ? bin.microjoules * 1e3 / bin.covered_ns : 0;
}

static void widen_bins(struct energy_sum *sum, int64_t length_ns)
{
    for (; sum->bin_ns * READINGS_MOST_BINS < length_ns; sum->bin_ns *= 2) {
        for (size_t i = 0; i < READINGS_MOST_BINS; i++) {
            struct bin moved = sum->bins[i];
            sum->bins[i] = (struct bin){0};
            sum->bins[i / 2].microjoules += moved.microjoules;
            sum->bins[i / 2].covered_ns += moved.covered_ns;
        }
    }
}

void energy_sum_add(struct energy_sum *sum, struct energy_span span, double share, double gpu_watts)
{
    double length_ns = (double)(span.to_ns - span.from_ns);
    sum->covered_ns += MAX(span.to_ns - MAX(span.from_ns, sum->booked_until_ns), 0);
    sum->booked_until_ns = MAX(sum->booked_until_ns, span.to_ns);
    sum->node_microjoules += span.microjoules;
    sum->step_microjoules += span.microjoules * share;
    sum->shared |= share > 0 && share < 1;

    sum->window.microjoules += span.microjoules;
    sum->window.covered_ns += length_ns;
    if (sum->window.covered_ns >= PEAK_WINDOW_NS) {
        double watts = watts_of(sum->window);
        sum->peak_watts = fmax(sum->peak_watts, watts);
        sum->peak_with_gpus_watts = fmax(sum->peak_with_gpus_watts, watts + gpu_watts);
        sum->window = (struct bin){0};
    }

    widen_bins(sum, span.to_ns);
    int64_t width = sum->bin_ns;
    for (int64_t i = span.from_ns / width; i * width < span.to_ns; i++) {
        double ns = (double)(MIN(span.to_ns, (i + 1) * width) - MAX(span.from_ns, i * width));
        sum->bins[i].microjoules += span.microjoules * ns / length_ns;
        sum->bins[i].covered_ns += ns;
    }
}

static bool is_usable(const struct energy_sum *sum, int64_t length_ns)
{
    return sum && sum->node_microjoules > 0 && length_ns >= sum->facts.shortest_ns &&
           (double)sum->covered_ns >= LEAST_COVERAGE * (double)length_ns;
}

// What had no readings is taken to be like the rest.
static uint64_t over_whole(const struct energy_sum *sum, double microjoules, int64_t length_ns)
{
    return (uint64_t)llround(microjoules * (double)length_ns / (double)sum->covered_ns);
}

static uint32_t deciwatts(double watts)
{
    return (uint32_t)MIN(10 * watts + 0.5, UINT32_MAX);
}

static void add_figures(struct energy_sum *sum, int64_t length_ns, int64_t run_ns,
                        struct part_energy *energy)
{
    bool first = energy->covers == 0;
    widen_bins(sum, length_ns);
    energy->covers |= sum->facts.covers;
    energy->shared |= sum->shared;
    energy->covered_ns = first ? sum->covered_ns : MIN(energy->covered_ns, sum->covered_ns);
    energy->node_microjoules += over_whole(sum, sum->node_microjoules, run_ns);
    energy->step_microjoules += over_whole(sum, sum->step_microjoules, run_ns);
    energy->bin_ns = sum->bin_ns;
    energy->bin_count = (uint32_t)((length_ns + sum->bin_ns - 1) / sum->bin_ns);
    for (uint32_t i = 0; i < energy->bin_count; i++) {
        uint32_t power = deciwatts(watts_of(sum->bins[i]));
        energy->deciwatts[i] =
            power && (first || energy->deciwatts[i]) ? energy->deciwatts[i] + power : 0;
    }
}

static enum energy_lack find_lack(struct energy_sum *const sums[SENSOR_COUNT], int64_t run_ns)
{
    int64_t shortest_ns = INT64_MAX;
    for (int id = 0; id < SENSOR_COUNT; id++)
        shortest_ns = sums[id] ? MIN(shortest_ns, sums[id]->facts.shortest_ns) : shortest_ns;
    return shortest_ns != INT64_MAX && run_ns < shortest_ns ? LACK_TIME : LACK_READINGS;
}

bool energy_sums_finish(struct energy_sum *const sums[SENSOR_COUNT], int64_t length_ns,
                        int64_t suspended_ns, struct part_energy *energy)
{
    uint32_t covers[SENSOR_COUNT];
    int64_t run_ns = length_ns - suspended_ns;
    *energy = (struct part_energy){.source = ""};
    for (int id = 0; id < SENSOR_COUNT; id++) {
        covers[id] = is_usable(sums[id], run_ns) ? sums[id]->facts.covers : 0;
        if (sums[id] && run_ns >= sums[id]->facts.shortest_ns)
            energy->covered_ns = MAX(energy->covered_ns, sums[id]->covered_ns);
    }
    // Some boards have a meter that reads nonsense, such as less than the processors draw.
    if (covers[SENSOR_HWMON_METER] && covers[SENSOR_RAPL] &&
        sums[SENSOR_HWMON_METER]->node_microjoules < sums[SENSOR_RAPL]->node_microjoules)
        covers[SENSOR_HWMON_METER] = 0;
    struct sensor_choice choice = meters_choose(covers);
    if (choice.main < 0) {
        energy->lack = find_lack(sums, run_ns);
        return false;
    }

    struct energy_sum *main = sums[choice.main];
    struct energy_sum *gpus = sums[SENSOR_NVML];
    g_autofree char *source = g_strconcat(main->facts.name, choice.add_gpus ? "+nvml" : "", NULL);
    energy->source = g_intern_string(source);
    add_figures(main, length_ns, run_ns, energy);
    if (choice.add_gpus)
        add_figures(gpus, length_ns, run_ns, energy);
    if (covers[SENSOR_NVML])
        energy->gpu_microjoules = over_whole(gpus, gpus->step_microjoules, run_ns);
    double mean_watts = (double)energy->node_microjoules * 1e3 / (double)run_ns;
    energy->peak_deciwatts =
        deciwatts(MAX(choice.add_gpus ? main->peak_with_gpus_watts : main->peak_watts, mean_watts));
    return true;
}
