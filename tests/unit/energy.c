// SPDX-License-Identifier: GPL-2.0-or-later
// From readings to a summary's energy.
#include "spank/node/energy_sharing.h"
#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

#define SECOND NS_PER_SECOND

static const struct sensor_facts facts[SENSOR_COUNT] = {
    [SENSOR_CRAY] = {"pm_counters", COVERS_NODE, SECOND / 2},
    [SENSOR_HWMON_METER] = {"hwmon", COVERS_NODE, 5 * SECOND},
    [SENSOR_RAPL] = {"rapl", COVERS_CPU | COVERS_MEMORY, SECOND / 10},
    [SENSOR_NVML] = {"nvml", COVERS_GPU, SECOND / 2},
};

static struct consumer entry_of(uint32_t job, uint32_t cpus, int from, int to)
{
    return (struct consumer){job, cpus, .measured = true, from * SECOND, to * SECOND};
}

// One reading for each second.
static void book(struct consumer *entries, size_t count, enum sensor_id id, int from, int to,
                 double watts, double gpu_watts)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(all, &entries[i]);
    for (int64_t at = from; at < to; at++)
        energy_sharing_book(all, id,
                            &(struct meter_reading){
                                facts[id], .span = {at * SECOND, (at + 1) * SECOND, watts * 1e6}},
                            gpu_watts);
}

static struct part_energy settle(struct consumer *entry)
{
    struct part_energy energy;
    energy_sums_finish(entry->sums, entry->to_ns - entry->from_ns, 0, &energy);
    consumer_clear(entry);
    return energy;
}

Test(energy_sharing, books_no_joule_twice)
{
    struct consumer entries[] = {entry_of(1, 6, 0, 100), entry_of(1, 6, 20, 80),
                                 entry_of(2, 2, 40, 80), entry_of(1, 0, 10, 90)};
    entries[0].script = true;
    book(entries, 4, SENSOR_RAPL, 0, 100, 100, NAN);

    const struct {
        bool shared;
        double node_joules;
        double step_joules;
    } expected[] = {{false, 10000, 4000}, {true, 6000, 5000}, {true, 4000, 1000}, {false, 8000, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        struct part_energy energy = settle(&entries[i]);
        assert_near(energy.node_microjoules / 1e6, expected[i].node_joules, 1e-6);
        assert_near(energy.step_microjoules / 1e6, expected[i].step_joules, 1e-6);
        cr_assert_eq(energy.shared, expected[i].shared);
    }
}

Test(energy_sharing, a_job_has_its_cores_share_whatever_steps_it_runs)
{
    // One small step, then two that overlap, then a probe; all beside job 2.
    struct consumer entries[] = {entry_of(2, 2, 0, 30), entry_of(1, 1, 0, 10),
                                 entry_of(1, 6, 10, 20), entry_of(1, 6, 10, 20),
                                 entry_of(1, 0, 20, 30)};
    const double joules[] = {750, 750, 375, 375, 750};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        entries[i].job_cores = i ? 6 : 2;
    book(entries, G_N_ELEMENTS(entries), SENSOR_RAPL, 0, 30, 100, NAN);
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        assert_near(settle(&entries[i]).step_microjoules / 1e6, joules[i], 1e-6);
}

Test(energy_sharing, a_suspended_step_leaves_the_node_to_another)
{
    struct consumer entries[] = {entry_of(1, 8, 0, 20), entry_of(2, 8, 6, 14)};
    g_autoptr(GArray) suspensions = g_array_new(false, false, sizeof(struct interval));
    entries[0].suspensions =
        g_array_append_vals(suspensions, &(struct interval){9 * SECOND / 2, 29 * SECOND / 2}, 1);
    book(entries, 2, SENSOR_RAPL, 0, 20, 100, NAN);
    struct part_energy energy;
    cr_assert(energy_sums_finish(entries[0].sums, 20 * SECOND, 10 * SECOND, &energy));
    cr_assert(energy.covered_ns == 10 * SECOND && !energy.shared && energy.peak_deciwatts == 1000);
    assert_near(energy.step_microjoules / 1e6, 1000, 1e-6);
    assert_near(settle(&entries[1]).step_microjoules / 1e6, 800, 1e-6);
    consumer_clear(&entries[0]);
}

Test(energy_sharing, the_energy_of_an_outage_goes_only_to_steps_that_outlast_it)
{
    struct consumer entries[] = {entry_of(1, 1, 0, 60), entry_of(2, 1, 20, 30)};
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_add(all, &entries[0]);
    g_ptr_array_add(all, &entries[1]);
    energy_sharing_book(
        all, SENSOR_RAPL,
        &(struct meter_reading){facts[SENSOR_RAPL], {0, 60 * SECOND, 6000e6}, .uneven = true}, NAN);
    assert_near(settle(&entries[0]).step_microjoules / 1e6, 5500, 1e-6);
    cr_assert_eq(settle(&entries[1]).lack, LACK_READINGS);
}

Test(energy_sharing, counts_each_steps_share_of_its_job_without_a_sensor)
{
    struct consumer entries[] = {entry_of(1, 8, 0, 40), entry_of(1, 1, 10, 30),
                                 entry_of(1, 3, 20, 30), entry_of(2, 4, 0, 40)};
    const double seconds[] = {20, 12.5, 7.5, 40};
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    entries[0].script = true;
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        g_ptr_array_add(all, &entries[i]);
    for (int until = 7; until < 60; until += 7)
        energy_sharing_count_held(all, until * SECOND);
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        assert_near(entries[i].held_ns / 1e9, seconds[i], 1e-9);
}

Test(energy_sharing, a_gap_is_left_out_and_the_coverage_stated)
{
    struct consumer entries[] = {entry_of(1, 1, 0, 200), entry_of(2, 1, 0, 20)};
    book(entries, 2, SENSOR_RAPL, 0, 5, 100, NAN);
    book(entries, 2, SENSOR_RAPL, 6, 200, 100, NAN);
    struct part_energy long_step = settle(&entries[0]);
    assert_near(long_step.node_microjoules / 1e6, 20000, 1e-6);
    cr_assert_eq(long_step.covered_ns, 199 * SECOND);
    struct part_energy short_step = settle(&entries[1]);
    cr_assert_str_empty(short_step.source);
    cr_assert_eq(short_step.covered_ns, 19 * SECOND);
}

static struct part_energy with_sensors(int cray_seconds, int rapl_seconds, int gpu_seconds)
{
    struct consumer entry = entry_of(1, 1, 0, 10);
    book(&entry, 1, SENSOR_CRAY, 0, cray_seconds, 1000, 500);
    book(&entry, 1, SENSOR_RAPL, 0, rapl_seconds, 300, 500);
    book(&entry, 1, SENSOR_NVML, 0, gpu_seconds, 500, 500);
    return settle(&entry);
}

Test(energy_sharing,
     adds_gpus_only_where_they_are_left_out_and_a_failed_sensor_costs_its_own_figure)
{
    const struct {
        int seconds[3];
        const char *source;
        const char *covers;
        double watts;
        double gpu_joules;
    } cases[] = {
        {{10, 10, 10}, "pm_counters", "node", 1000, 5000},
        {{5, 10, 10}, "rapl+nvml", "cpu+memory+gpu", 800, 5000},
        {{0, 10, 5}, "rapl", "cpu+memory", 300, 0},
        {{0, 5, 10}, "nvml", "gpu", 500, 5000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct part_energy energy =
            with_sensors(cases[i].seconds[0], cases[i].seconds[1], cases[i].seconds[2]);
        cr_assert_str_eq(energy.source, cases[i].source);
        cr_assert_str_eq(covers_name(energy.covers), cases[i].covers);
        assert_near(energy.step_microjoules / 1e6, 10 * cases[i].watts, 1e-6);
        assert_near(energy.peak_deciwatts / 10.0, cases[i].watts, 0.1);
        assert_near(energy.deciwatts[3] / 10.0, cases[i].watts, 0.1);
        assert_near(energy.gpu_microjoules / 1e6, cases[i].gpu_joules, 1e-6);
    }
}

Test(energy_sharing, prefers_a_node_meter_to_rapl_unless_it_is_too_slow_or_reads_less)
{
    const struct {
        int seconds;
        double meter_watts;
        const char *source;
    } cases[] = {{10, 450, "hwmon"}, {2, 450, "rapl"}, {10, 20, "rapl"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct consumer entry = entry_of(1, 1, 0, cases[i].seconds);
        book(&entry, 1, SENSOR_HWMON_METER, 0, 10, cases[i].meter_watts, NAN);
        book(&entry, 1, SENSOR_RAPL, 0, 10, 300, NAN);
        cr_assert_str_eq(settle(&entry).source, cases[i].source);
    }
}

Test(energy_sharing, keeps_a_peak_of_one_second_in_a_day)
{
    struct consumer entry = entry_of(1, 1, 0, 86400);
    book(&entry, 1, SENSOR_RAPL, 0, 500, 100, NAN);
    book(&entry, 1, SENSOR_RAPL, 500, 501, 900, NAN);
    book(&entry, 1, SENSOR_RAPL, 501, 86400, 100, NAN);
    struct part_energy energy = settle(&entry);
    cr_assert_eq(energy.peak_deciwatts, 9000);
    cr_assert(energy.bin_count > READINGS_MOST_BINS / 2 && energy.deciwatts[60] == 1000);
}

// Two nodes. For 10 s all work at 400 W; then for 10 s one does, at 100 W.
static struct summary *summary_with_power(int seconds_read_on_second_node)
{
    struct schedule schedule = schedule_new(4, 2);
    schedule_add_round(&schedule, (int64_t[]){10 * SECOND, 20 * SECOND, 10 * SECOND, 10 * SECOND},
                       0);
    g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(Part) part = bytes_loader.load(NULL, parts->pdata[i], NULL);
        part->opened_ns = schedule.ready_ns;
        part->closed_ns = schedule_end_ns(&schedule);
        struct consumer entry = entry_of(1, 1, 0, 20);
        book(&entry, 1, SENSOR_RAPL, 0, 10, 400, NAN);
        book(&entry, 1, SENSOR_RAPL, 10, i ? seconds_read_on_second_node : 20, 100, NAN);
        part->readings.energy = settle(&entry);
        g_bytes_unref(parts->pdata[i]);
        parts->pdata[i] = part_encode(part, NULL);
    }
    schedule_clear(&schedule);
    return merge_parts(parts);
}

Test(energy, a_summary_has_mean_peak_timeline_and_the_energy_of_lost_time)
{
    g_autoptr(Summary) summary = summary_with_power(20);
    assert_near(summary->energy_joules, 10000, 0.01);
    assert_near(summary->mean_node_watts, 250, 0.01);
    assert_near(summary->peak_node_watts, 400, 0.01);
    assert_near(summary->lost_energy_joules, 3750, 50);
    assert_near(summary->energy_coverage, 1, 0);
    cr_assert_str_eq(summary->energy_covers, "cpu+memory");
    cr_assert_eq(summary->watts_timeline->len, SUMMARY_SLICES);
    for (int i = 0; i < SUMMARY_SLICES; i++)
        if (i < 23 || i > 24)
            assert_near(g_array_index(summary->watts_timeline, double, i), i < 24 ? 400 : 100, 0);
}

Test(energy, is_unknown_with_its_coverage_when_one_node_lacks_readings)
{
    g_autoptr(Summary) summary = summary_with_power(10);
    cr_assert(isnan(summary->energy_joules) && isnan(summary->peak_node_watts) &&
              isnan(summary->lost_energy_joules) && summary->watts_timeline->len == 0);
    assert_near(summary->energy_coverage, 0.75, 1e-9);
}
