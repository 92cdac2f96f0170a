// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/ledger.h"
#include "spank/node/sensor.h"
#include "tests/unit/support.h"

static void set_zone(const char *zone, const char *name, const char *microjoules)
{
    const char *files[][2] = {
        {"name", name}, {"energy_uj", microjoules}, {"max_energy_range_uj", "262143328850\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename("class/powercap", zone, files[i][0], NULL);
        scratch_file(path, files[i][1]);
    }
}

// NaN if unknown.
static double joules_after(struct sensor *sensor, int64_t seconds)
{
    uint64_t microjoules = 0;
    return sensor_read(sensor, seconds * NS_PER_SECOND, &microjoules) ? (double)microjoules / 1e6
                                                                      : NAN;
}

Test(sensor, is_absent_from_an_empty_tree)
{
    cr_assert_null(sensor_open(scratch_path("")));
}

Test(sensor, reads_cray_counters_and_distrusts_resets_and_garbage)
{
    const char *file = "cray/pm_counters/energy";
    scratch_file(file, "1000 J 1700000000000000 us\n");
    struct sensor *sensor = sensor_open(scratch_path(""));
    cr_assert_str_eq(sensor_name(sensor), "pm_counters");
    cr_assert(isnan(joules_after(sensor, 1)));

    const struct {
        const char *text;
        double joules;
    } readings[] = {{"1450 J\n", 450}, {"3 J\n", NAN},    {"403 J\n", 400},        {"oops\n", NAN},
                    {"900 J\n", NAN},  {"1200 J\n", 300}, {"99999999999 J\n", NAN}};
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++) {
        scratch_file(file, readings[i].text);
        double joules = joules_after(sensor, 1);
        cr_assert(isnan(readings[i].joules) ? isnan(joules) : joules == readings[i].joules, "%s",
                  readings[i].text);
    }
    sensor_close(sensor);
}

Test(sensor, adds_rapl_packages_and_memory_once_and_across_a_wrap)
{
    const char *zones[][4] = {
        {"intel-rapl:0", "package-0\n", "262093328850\n", "150000000\n"},
        {"intel-rapl:0:0", "core\n", "0\n", "90000000\n"},
        {"intel-rapl:0:1", "dram\n", "0\n", "30000000\n"},
        {"intel-rapl:1", "psys\n", "0\n", "500000000\n"},
        {"intel-rapl-mmio:0", "package-0\n", "0\n", "200000000\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++)
        set_zone(zones[i][0], zones[i][1], zones[i][2]);
    struct sensor *sensor = sensor_open(scratch_path(""));
    joules_after(sensor, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++)
        set_zone(zones[i][0], zones[i][1], zones[i][3]);
    assert_near(joules_after(sensor, 1), 230, 1e-9);

    cr_assert(isnan(joules_after(sensor, 600)), "in ten minutes it could have wrapped unseen");
    set_zone("intel-rapl:0", "package-0\n", "5\n");
    cr_assert(isnan(joules_after(sensor, 1)), "a reset is not a wrap");
    sensor_close(sensor);
}

Test(sensor, gives_the_true_energy_across_two_wraps)
{
    set_zone("intel-rapl:0", "package-0\n", "0\n");
    struct sensor *sensor = sensor_open(scratch_path(""));
    joules_after(sensor, 1);
    double joules = 0;
    for (int64_t minute = 1; minute <= 40; minute++) { // at 250 W
        g_autofree char *counter =
            g_strdup_printf("%" G_GINT64_FORMAT "\n", minute * 15000000000 % 262143328850);
        set_zone("intel-rapl:0", "package-0\n", counter);
        joules += joules_after(sensor, 60);
    }
    assert_near(joules, 250.0 * 2400, 1e-6);
    sensor_close(sensor);
}

Test(ledger, books_no_joule_twice)
{
    struct ledger_entry script = {
        .job_id = 1, .cpus = 6, .script = true, .from_ns = 0, .to_ns = 100};
    struct ledger_entry step = {.job_id = 1, .cpus = 6, .from_ns = 20, .to_ns = 80};
    struct ledger_entry neighbour = {.job_id = 2, .cpus = 2, .from_ns = 40, .to_ns = 80};
    struct ledger_entry *entries[] = {&script, &step, &neighbour};
    ledger_book(entries, 3, 0, 50, 5000);
    ledger_book(entries, 3, 50, 100, 5000);

    const struct part_energy expected[] = {{NULL, false, false, 10000, 4000},
                                           {NULL, false, true, 6000, 5000},
                                           {NULL, false, true, 4000, 1000}};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        struct part_energy energy;
        cr_assert(ledger_settle(entries[i], &energy));
        cr_assert_eq(energy.node_microjoules, expected[i].node_microjoules);
        cr_assert_eq(energy.step_microjoules, expected[i].step_microjoules);
        cr_assert_eq(energy.shared, expected[i].shared);
    }
}

Test(ledger, gives_nothing_for_a_gap_or_a_stuck_counter)
{
    struct ledger_entry gap = {.from_ns = 0, .to_ns = 100};
    struct ledger_entry stuck = gap;
    ledger_book((struct ledger_entry *[]){&gap}, 1, 10, 100, 5000);
    ledger_book((struct ledger_entry *[]){&stuck}, 1, 0, 100, 0);
    cr_assert_not(ledger_settle(&gap, &(struct part_energy){0}));
    cr_assert_not(ledger_settle(&stuck, &(struct part_energy){0}));
}
