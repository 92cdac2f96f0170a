// SPDX-License-Identifier: GPL-2.0-or-later
// Each sensor on a file tree, by a simulated clock.
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "schema/abi/instant.h"
#include "schema/base/clock_error.h"
#include "spank/node/energy_sharing.h"
#include "tests/unit/support.h"

#define SECOND NS_PER_SECOND
#define MS (SECOND / 1000)
#define RAPL_RANGE INT64_C(262143328850)
#define CRAY "cray/pm_counters/"

static int64_t now_ns = 1000 * SECOND;
static void (*hardware)(void); // brings the files up to `now_ns`

static int64_t pass_time(int64_t ns)
{
    now_ns += ns;
    if (hardware && ns > 0)
        hardware();
    return now_ns;
}

G_GNUC_PRINTF(3, 4) static void put(const char *folder, const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *name = g_build_filename(folder, file, NULL);
    const char *path = scratch_path(name);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    cr_assert(dprintf(fd, "%s\n", text) > 0 && close(fd) == 0);
}

static void set_zone(const char *zone, const char *name, int64_t microjoules)
{
    g_autofree char *folder = g_build_filename("class/powercap", zone, NULL);
    put(folder, "name", "%s", name);
    put(folder, "energy_uj", "%" G_GINT64_FORMAT, microjoules);
    put(folder, "max_energy_range_uj", "%" G_GINT64_FORMAT, RAPL_RANGE);
}

static struct sensor *try_open(enum sensor_id id)
{
    return sensor_open(id, &(struct sensor_site){scratch_path(""), "/nonexistent.so", pass_time},
                       &(bool){false});
}

// NaN if the reading gives no span.
static double joules_after(struct sensor *sensor, int64_t seconds)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct energy_span));
    pass_time(seconds * SECOND);
    sensor_read(sensor, false, spans);
    return spans->len ? g_array_index(spans, struct energy_span, 0).microjoules / 1e6 : NAN;
}

static struct sensor *start(enum sensor_id id)
{
    struct sensor *sensor = try_open(id);
    cr_assert_not_null(sensor);
    cr_assert(isnan(joules_after(sensor, 1)));
    return sensor;
}

Test(sensor, is_to_be_tried_again_only_when_descriptors_ran_out)
{
    const struct sensor_site site = {scratch_path(""), "", pass_time};
    bool try_again = true;
    cr_assert(!sensor_open(SENSOR_RAPL, &site, &try_again) && !try_again);

    set_zone("intel-rapl:0", "package-0", 0);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    struct sensor *sensor = sensor_open(SENSOR_RAPL, &site, &try_again);
    setrlimit(RLIMIT_NOFILE, &limit);
    cr_assert(!sensor && try_again);
}

Test(sensor, is_absent_from_an_empty_or_malformed_tree)
{
    for (int malformed = 0; malformed < 2; malformed++) {
        for (int id = 0; id < SENSOR_COUNT; id++)
            cr_assert_null(try_open(id));
        put(CRAY, "energy", "-5 J");
        set_zone("intel-rapl:0", "package-0", 5);
        set_zone("intel-rapl:1", "package-1", -1);
        put("class/hwmon/hwmon0", "name", "power_meter");
        put("class/hwmon/hwmon0", "power1_average", "12.5");
    }
}

Test(sensor, cray_bridges_a_bad_value_but_not_a_reset_or_a_freeze)
{
    const struct {
        const char *text;
        int startup;
        double joules;
    } readings[] = {
        {"101450 J 1700000000000000 us", 7, 450},
        {"oops", 7, NAN},
        {"102250 J", 7, 800},
        {"99999999999 J", 7, NAN}, // absurd
        {"103050 J", 7, 800},
        {"3 J", 7, NAN}, // reset
        {"403 J", 7, 400},
        {"803 J", 8, NAN}, // restarted, though it looks sound
        {"1203 J", 8, 400},
        {"1203 J", 8, NAN}, // frozen
        {"1603 J", 8, NAN},
        {"2003 J", 8, 400},
    };
    put(CRAY, "energy", "101000 J");
    put(CRAY, "startup", "7");
    struct sensor *sensor = start(SENSOR_CRAY);
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++) {
        put(CRAY, "energy", "%s", readings[i].text);
        put(CRAY, "startup", "%d", readings[i].startup);
        double joules = joules_after(sensor, 1);
        cr_assert(isnan(readings[i].joules) ? isnan(joules) : joules == readings[i].joules,
                  "reading %zu gave %g", i, joules);
    }
    sensor_close(sensor);
}

Test(sensor, rapl_adds_packages_and_memory_once_and_across_a_wrap)
{
    const struct {
        const char *zone;
        const char *name;
        int64_t joules[2];
    } zones[] = {
        {"intel-rapl:0", "package-0", {-50, 150}},    {"intel-rapl:0:0", "core", {0, 90}},
        {"intel-rapl:0:1", "dram", {0, 30}},          {"intel-rapl:1", "package-1", {0, 100}},
        {"intel-rapl:1:0", "dram", {0, 20}},          {"intel-rapl:2", "psys", {0, 500}},
        {"intel-rapl:3", "package-1", {0, 100}},      {"intel-rapl:3:0", "dram", {0, 20}},
        {"intel-rapl-mmio:0", "package-0", {0, 200}},
    };
    struct sensor *sensor = NULL;
    for (int time = 0; time < 2; time++) {
        for (size_t i = 0; i < G_N_ELEMENTS(zones); i++)
            set_zone(zones[i].zone, zones[i].name,
                     (zones[i].joules[time] * 1000000 + RAPL_RANGE) % RAPL_RANGE);
        sensor = sensor ? sensor : start(SENSOR_RAPL);
    }
    assert_near(joules_after(sensor, 1), 350, 1e-9);
    cr_assert_str_eq(covers_name(sensor_facts(sensor).covers), "cpu+memory");
    assert_near(sensor_facts(sensor).period_ns / 1e9, 65.5, 0.1);

    set_zone("intel-rapl:0", "package-0", 5);
    cr_assert(isnan(joules_after(sensor, 1)), "a reset is not a wrap");
    set_zone("intel-rapl:0", "package-0", 900000000);
    cr_assert(isnan(joules_after(sensor, 600)), "in ten minutes it could have wrapped unseen");
    sensor_close(sensor);
}

Test(sensor, rapl_without_its_memory_zone_covers_processors)
{
    set_zone("intel-rapl:0", "package-0", 0);
    set_zone("intel-rapl:0:0", "dram", -1);
    struct sensor *sensor = start(SENSOR_RAPL);
    cr_assert_eq(sensor_facts(sensor).covers, COVERS_CPU);
    sensor_close(sensor);
}

Test(sensor, hwmon_integrates_an_acpi_meter_and_distrusts_zero)
{
    put("class/hwmon/hwmon0", "name", "nvme");
    put("class/hwmon/hwmon0", "power1_input", "9000000");
    const char *meter = "class/hwmon/hwmon1/device";
    put(meter, "name", "power_meter");
    put(meter, "power1_average_interval", "1000");
    put(meter, "power1_average", "300000000");
    struct sensor *sensor = start(SENSOR_HWMON_METER);
    cr_assert(sensor_facts(sensor).covers == COVERS_NODE &&
              sensor_facts(sensor).shortest_ns == 5 * SECOND);
    put(meter, "power1_average", "500000000");
    assert_near(joules_after(sensor, 2), 800, 1e-9);
    put(meter, "power1_average", "0");
    cr_assert(isnan(joules_after(sensor, 1)));
    sensor_close(sensor);
}

Test(sensor, hwmon_counts_no_nested_meter_or_core_twice)
{
    const char *labels[] = {"Module Power Socket 0", "Grace Power Socket 0", "CPU Power Socket 0",
                            "Module Power Socket 1"};
    for (int i = 0; i < 4; i++) {
        g_autofree char *chip = g_strdup_printf("class/hwmon/hwmon%d", i);
        put(chip, "name", "power_meter");
        put(chip, "device/power1_oem_info", "%s", labels[i]);
        put(chip, "device/power1_average", "100000000");
    }
    struct sensor *sensor = start(SENSOR_HWMON_METER);
    assert_near(joules_after(sensor, 1), 200, 1e-9);
    cr_assert_str_eq(covers_name(sensor_facts(sensor).covers), "cpu+memory+gpu");
    sensor_close(sensor);

    const char *amd = "class/hwmon/hwmon9";
    put(amd, "name", "amd_energy");
    put(amd, "energy1_label", "Ecore000");
    put(amd, "energy1_input", "0");
    put(amd, "energy2_label", "Esocket0");
    put(amd, "energy2_input", "0");
    sensor = start(SENSOR_HWMON_SOCKETS);
    put(amd, "energy1_input", "20000000");
    put(amd, "energy2_input", "150000000");
    assert_near(joules_after(sensor, 1), 150, 1e-9);
    sensor_close(sensor);
}

// The node idles at 100 W, and draws 400 W from a tenth of a second into the step until a tenth
// before its end, as its tasks start and end.
static struct consumer step;

static double true_joules(int64_t at_ns)
{
    int64_t from_ns = step.from_ns + 100 * MS;
    return (100.0 * (double)at_ns +
            300.0 * (double)(CLAMP(at_ns, from_ns, step.to_ns - 100 * MS) - from_ns)) /
           1e9;
}

static void cray_hardware(void)
{
    static int64_t written;
    int64_t tick = now_ns / (100 * MS);
    if (tick == written)
        return;
    written = tick;
    put(CRAY, "energy", "%.0f J", floor(true_joules(tick * 100 * MS)));
    put(CRAY, "freshness", "%" G_GINT64_FORMAT, tick);
}

static void rapl_hardware(void)
{
    put("class/powercap/intel-rapl:0", "energy_uj", "%" G_GINT64_FORMAT,
        (int64_t)(true_joules(now_ns / MS * MS) * 1e6) % RAPL_RANGE);
}

static void read_and_book(struct sensor *sensor, bool sharp)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct energy_span));
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_ptr_array_add(entries, &step);
    sensor_read(sensor, sharp, spans);
    for (guint i = 0; i < spans->len; i++)
        energy_sharing_book(
            entries, 0,
            &(struct meter_reading){sensor_facts(sensor),
                                    .span = g_array_index(spans, struct energy_span, i)},
            NAN);
}

// Reads as workviz-node does: sharply just after each end of the step, and every period between.
static void assert_within_a_percent(enum sensor_id id, int64_t delay_ns, int64_t length_ns,
                                    int64_t period_ns)
{
    step =
        (struct consumer){.cpus = 1, .measured = true, .from_ns = now_ns + 2 * SECOND + delay_ns};
    step.to_ns = step.from_ns + length_ns;
    pass_time(100 * MS);
    struct sensor *sensor = try_open(id);
    const int64_t ends_ns[] = {step.from_ns, step.to_ns};
    for (size_t end = 0; end < 2; end++) {
        for (read_and_book(sensor, false); now_ns + period_ns < ends_ns[end];) {
            pass_time(period_ns);
            read_and_book(sensor, false);
        }
        pass_time(ends_ns[end] + MS - now_ns);
        read_and_book(sensor, true);
    }
    struct part_energy energy;
    cr_assert(energy_sums_finish(step.sums, length_ns, 0, &energy));
    double joules = true_joules(step.to_ns) - true_joules(step.from_ns);
    assert_near(energy.step_microjoules / 1e6, joules, joules / 100);
    cr_assert_leq(energy.peak_deciwatts, 4100, "a peak of %u", energy.peak_deciwatts);
    consumer_clear(&step);
    sensor_close(sensor);
}

Test(sensor, a_step_of_one_second_is_within_a_percent_at_any_phase_of_a_10_hz_counter)
{
    hardware = cray_hardware;
    for (int64_t i = 0; i < 30; i++)
        assert_within_a_percent(SENSOR_CRAY, i * 37 * MS, SECOND + i * MS,
                                i % 2 ? SECOND : 730 * MS);
    assert_within_a_percent(SENSOR_CRAY, 0, 60 * SECOND, 1013 * MS);
}

Test(sensor, rapl_is_within_a_percent_for_one_second_and_across_two_wraps)
{
    set_zone("intel-rapl:0", "package-0", 0);
    hardware = rapl_hardware;
    assert_within_a_percent(SENSOR_RAPL, 333 * MS, SECOND, SECOND);
    assert_within_a_percent(SENSOR_RAPL, 0, 1500 * SECOND, 60 * SECOND);
    cr_assert_gt(true_joules(step.to_ns) - true_joules(step.from_ns), 2 * RAPL_RANGE / 1e6);
}

Test(sensor, rapl_counts_the_dies_of_an_amd_socket_once_and_intels_each)
{
    const struct {
        const char *vendor;
        int64_t apart_joules; // the counters of one socket's dies
        double joules;
    } cases[] = {{"0002", 900, 200},
                 {"0009", 0, 200},
                 {"0000", 0, 800},
                 {"none", 0, 200},
                 {"none", 900, 800}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put("devices/system/cpu", "modalias", "cpu:type:x86,ven%sfam0019mod0011:feature:,0000",
            cases[i].vendor);
        struct sensor *sensor = NULL;
        for (int64_t time = 0; time < 2; time++) {
            for (int die = 0; die < 8; die++) {
                g_autofree char *zone = g_strdup_printf("intel-rapl:%d", die);
                g_autofree char *name = g_strdup_printf("package-%d-die-%d", die / 4, die % 4);
                set_zone(zone, name, (1000 + die * cases[i].apart_joules + 100 * time) * 1000000);
            }
            sensor = sensor ? sensor : start(SENSOR_RAPL);
        }
        assert_near(joules_after(sensor, 1), cases[i].joules, 1e-9);
        sensor_close(sensor);
    }
}

Test(clock, an_estimate_that_no_daemon_keeps_is_not_used)
{
    cr_assert_eq(clock_estimated_error_ns(TIME_OK, &(struct timex){.esterror = 40}), 40000);
    cr_assert_eq(clock_estimated_error_ns(TIME_OK, &(struct timex){.esterror = 16000000}), 0);
    cr_assert_eq(clock_estimated_error_ns(TIME_ERROR, &(struct timex){.esterror = 40}), 0);
}
