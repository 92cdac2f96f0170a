// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/sensor.h"

#include "schema/file.h"
#include "schema/instant.h"

enum { FILE_MOST_BYTES = 256, UPDATES_FOR_A_FIGURE = 5 };

struct counter {
    char *path;
    uint64_t range; // where it wraps; 0 if it does not
    uint64_t last;
    bool has_last;
};

struct kind {
    const char *name;
    uint64_t microjoules_per_unit;
    int64_t update_ns;
    double most_watts; // for one counter
    bool (*find)(const char *sysfs_root, GArray *counters);
};

struct sensor {
    const struct kind *kind;
    GArray *counters;
};

// The number that starts a file; Cray's go on with a unit and a time stamp.
static bool read_number(const char *path, uint64_t *number)
{
    g_autofree char *text = file_read(path, FILE_MOST_BYTES, NULL, NULL);
    if (!text)
        return false;
    text[strcspn(text, " \n")] = '\0';
    return g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, number, NULL);
}

static bool add_counter(GArray *counters, const char *folder, const char *file, uint64_t range)
{
    struct counter counter = {.path = g_build_filename(folder, file, NULL), .range = range};
    g_array_append_val(counters, counter);
    return read_number(counter.path, &counter.last);
}

static bool find_cray(const char *sysfs_root, GArray *counters)
{
    return add_counter(counters, sysfs_root, "cray/pm_counters/energy", 0);
}

// Cores and graphics are within their package, psys overlaps everything, and the zones of
// intel-rapl-mmio repeat those of intel-rapl.
static bool zone_counts(const char *zone, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "name", NULL);
    g_autofree char *name = file_read(path, FILE_MOST_BYTES, NULL, NULL);
    return g_str_has_prefix(zone, "intel-rapl:") && name &&
           (g_str_has_prefix(name, "package-") || g_str_has_prefix(name, "dram"));
}

static bool find_rapl(const char *sysfs_root, GArray *counters)
{
    g_autofree char *powercap = g_build_filename(sysfs_root, "class/powercap", NULL);
    g_autoptr(GDir) zones = g_dir_open(powercap, 0, NULL);
    for (const char *zone; zones && (zone = g_dir_read_name(zones));) {
        g_autofree char *folder = g_build_filename(powercap, zone, NULL);
        g_autofree char *range_path = g_build_filename(folder, "max_energy_range_uj", NULL);
        uint64_t range = 0;
        if (zone_counts(zone, folder) &&
            !(read_number(range_path, &range) && add_counter(counters, folder, "energy_uj", range)))
            return false;
    }
    return counters->len > 0;
}

static const struct kind kinds[] = {
    {"pm_counters", 1000000, NS_PER_SECOND / 10, 20000, find_cray},
    {"rapl", 1, NS_PER_SECOND / 50, 1000, find_rapl},
};

static void counter_clear(void *counter)
{
    g_free(((struct counter *)counter)->path);
}

struct sensor *sensor_open(const char *sysfs_root)
{
    for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        g_autoptr(GArray) counters = g_array_new(false, false, sizeof(struct counter));
        g_array_set_clear_func(counters, counter_clear);
        if (kind->find(sysfs_root, counters)) {
            struct sensor *sensor = g_new(struct sensor, 1);
            *sensor = (struct sensor){kind, g_steal_pointer(&counters)};
            return sensor;
        }
    }
    return NULL;
}

void sensor_close(struct sensor *sensor)
{
    g_array_unref(sensor->counters);
    g_free(sensor);
}

const char *sensor_name(const struct sensor *sensor)
{
    return sensor->kind->name;
}

int64_t sensor_shortest_ns(const struct sensor *sensor)
{
    return UPDATES_FOR_A_FIGURE * sensor->kind->update_ns;
}

// `most` is the largest advance that is believable.
static bool counter_advance(struct counter *counter, double most, uint64_t *advance)
{
    uint64_t before = counter->last;
    bool had_last = counter->has_last;
    counter->has_last = read_number(counter->path, &counter->last);
    if (!had_last || !counter->has_last || (counter->range && most >= (double)counter->range))
        return false;

    *advance = counter->last - before + (counter->last < before ? counter->range : 0);
    return (double)*advance <= most;
}

bool sensor_read(struct sensor *sensor, int64_t elapsed_ns, uint64_t *microjoules)
{
    const struct kind *kind = sensor->kind;
    double most_microjoules = kind->most_watts * (double)(elapsed_ns + kind->update_ns) / 1e3;
    bool known = true;

    *microjoules = 0;
    for (guint i = 0; i < sensor->counters->len; i++) {
        uint64_t advance = 0;
        known &= counter_advance(&g_array_index(sensor->counters, struct counter, i),
                                 most_microjoules / (double)kind->microjoules_per_unit, &advance);
        *microjoules += advance * kind->microjoules_per_unit;
    }
    return known;
}
