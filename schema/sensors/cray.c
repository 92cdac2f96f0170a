// SPDX-License-Identifier: GPL-2.0-or-later
// Cray's pm_counters: the whole node's joules, accelerators included, updated at about 10 Hz.
#include "schema/sensors/driver.h"

enum { MOST_TRIES = 3 };

static bool find(struct device *device)
{
    device->own = g_build_filename(device->sysfs.root, "cray/pm_counters", NULL);
    device->covers = COVERS_NODE;
    device->update_ns = NS_PER_SECOND / 10;
    return device_add_file(device, device->own, "energy", (struct channel){.scale = 1000000});
}

static uint64_t number_or_zero(struct device *device, const char *file)
{
    uint64_t number = 0;
    return sysfs_number(&device->sysfs, device->own, file, &number) ? number : 0;
}

// The files belong to one update if `freshness` is the same before and after them. The energy reads
// "1234 J", and on newer blades "1234 J 1700000000000000 us".
static bool read_update(struct device *device, struct sample *sample)
{
    for (int try = 0; try < MOST_TRIES; try++) {
        sample->freshness = number_or_zero(device, "freshness");
        sample->startup = number_or_zero(device, "startup");
        struct sysfs_line energy = sysfs_line(&device->sysfs, device->own, "energy");
        if (number_or_zero(device, "freshness") != sample->freshness)
            continue;
        const char *unit = strstr(energy.text, " J ");
        if (!unit || !sysfs_parse(unit + strlen(" J "), &sample->stamp_us))
            sample->stamp_us = 0;
        return sysfs_parse(energy.text, &sample->values[0]);
    }
    return false;
}

static void close_device(struct device *device)
{
    g_free(device->own);
}

const struct driver cray_driver = {"pm_counters", 20000, find, read_update, close_device};
