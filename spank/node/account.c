// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/account.h"

#define LEAST_COVERAGE 0.99
#define PEAK_WINDOW_NS 0.9e9
#define FINEST_BIN_NS (INT64_C(1) << 26)

struct account *account_new(struct sensor_facts facts)
{
    struct account *account = g_new0(struct account, 1);
    account->facts = facts;
    account->bin_ns = FINEST_BIN_NS;
    return account;
}

static double watts_of(struct bin bin)
{
    return bin.covered_ns > 0 ? bin.microjoules * 1e3 / bin.covered_ns : 0;
}

static void widen_bins(struct account *account, int64_t length_ns)
{
    for (; account->bin_ns * READINGS_MOST_BINS < length_ns; account->bin_ns *= 2) {
        for (size_t i = 0; i < READINGS_MOST_BINS; i++) {
            struct bin moved = account->bins[i];
            account->bins[i] = (struct bin){0};
            account->bins[i / 2].microjoules += moved.microjoules;
            account->bins[i / 2].covered_ns += moved.covered_ns;
        }
    }
}

void account_add(struct account *account, struct energy_span span, double share, double gpu_watts)
{
    double length_ns = (double)(span.to_ns - span.from_ns);
    account->covered_ns += MAX(span.to_ns - MAX(span.from_ns, account->booked_until_ns), 0);
    account->booked_until_ns = MAX(account->booked_until_ns, span.to_ns);
    account->node_microjoules += span.microjoules;
    account->step_microjoules += span.microjoules * share;
    account->shared |= share > 0 && share < 1;

    account->window.microjoules += span.microjoules;
    account->window.covered_ns += length_ns;
    if (account->window.covered_ns >= PEAK_WINDOW_NS) {
        double watts = watts_of(account->window);
        account->peak_watts = fmax(account->peak_watts, watts);
        account->peak_with_gpus_watts = fmax(account->peak_with_gpus_watts, watts + gpu_watts);
        account->window = (struct bin){0};
    }

    widen_bins(account, span.to_ns);
    int64_t width = account->bin_ns;
    for (int64_t i = span.from_ns / width; i * width < span.to_ns; i++) {
        double ns = (double)(MIN(span.to_ns, (i + 1) * width) - MAX(span.from_ns, i * width));
        account->bins[i].microjoules += span.microjoules * ns / length_ns;
        account->bins[i].covered_ns += ns;
    }
}

static bool is_usable(const struct account *account, int64_t length_ns)
{
    return account && account->node_microjoules > 0 && length_ns >= account->facts.shortest_ns &&
           (double)account->covered_ns >= LEAST_COVERAGE * (double)length_ns;
}

// What had no readings is taken to be like the rest.
static uint64_t over_whole(const struct account *account, double microjoules, int64_t length_ns)
{
    return (uint64_t)llround(microjoules * (double)length_ns / (double)account->covered_ns);
}

static uint32_t deciwatts(double watts)
{
    return (uint32_t)MIN(10 * watts + 0.5, UINT32_MAX);
}

static void add_figures(struct account *account, int64_t length_ns, int64_t run_ns,
                        struct part_energy *energy)
{
    bool first = energy->covers == 0;
    widen_bins(account, length_ns);
    energy->covers |= account->facts.covers;
    energy->shared |= account->shared;
    energy->covered_ns = first ? account->covered_ns : MIN(energy->covered_ns, account->covered_ns);
    energy->node_microjoules += over_whole(account, account->node_microjoules, run_ns);
    energy->step_microjoules += over_whole(account, account->step_microjoules, run_ns);
    energy->bin_ns = account->bin_ns;
    energy->bin_count = (uint32_t)((length_ns + account->bin_ns - 1) / account->bin_ns);
    for (uint32_t i = 0; i < energy->bin_count; i++) {
        uint32_t power = deciwatts(watts_of(account->bins[i]));
        energy->deciwatts[i] =
            power && (first || energy->deciwatts[i]) ? energy->deciwatts[i] + power : 0;
    }
}

static enum energy_lack find_lack(struct account *const accounts[SENSOR_COUNT], int64_t run_ns)
{
    int64_t shortest_ns = INT64_MAX;
    for (int id = 0; id < SENSOR_COUNT; id++)
        shortest_ns =
            accounts[id] ? MIN(shortest_ns, accounts[id]->facts.shortest_ns) : shortest_ns;
    return shortest_ns != INT64_MAX && run_ns < shortest_ns ? LACK_TIME : LACK_READINGS;
}

bool accounts_settle(struct account *const accounts[SENSOR_COUNT], int64_t length_ns,
                     int64_t suspended_ns, struct part_energy *energy)
{
    uint32_t covers[SENSOR_COUNT];
    int64_t run_ns = length_ns - suspended_ns;
    *energy = (struct part_energy){.source = ""};
    for (int id = 0; id < SENSOR_COUNT; id++) {
        covers[id] = is_usable(accounts[id], run_ns) ? accounts[id]->facts.covers : 0;
        if (accounts[id] && run_ns >= accounts[id]->facts.shortest_ns)
            energy->covered_ns = MAX(energy->covered_ns, accounts[id]->covered_ns);
    }
    // Some boards have a meter that reads nonsense, such as less than the processors draw.
    if (covers[SENSOR_HWMON_METER] && covers[SENSOR_RAPL] &&
        accounts[SENSOR_HWMON_METER]->node_microjoules < accounts[SENSOR_RAPL]->node_microjoules)
        covers[SENSOR_HWMON_METER] = 0;
    struct sensor_choice choice = meters_choose(covers);
    if (choice.main < 0) {
        energy->lack = find_lack(accounts, run_ns);
        return false;
    }

    struct account *main = accounts[choice.main];
    struct account *gpus = accounts[SENSOR_NVML];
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
