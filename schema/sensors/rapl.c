// SPDX-License-Identifier: GPL-2.0-or-later
// The kernel's powercap zones for RAPL, which AMD's processors have under the same name. Cores and
// graphics lie within their package, psys overlaps everything, and intel-rapl-mmio repeats the
// packages; so only packages and DRAM count, each once.
#include "schema/sensors/driver.h"
#include "schema/sensors/sysfs.h"

static bool add_zone(struct device *device, const char *folder)
{
    struct channel channel = {.scale = 1};
    return sysfs_number(folder, "max_energy_range_uj", &channel.range) && channel.range > 0 &&
           device_add_file(device, folder, "energy_uj", channel);
}

// The names of a zone and of its parent: intel-rapl:0:1 lies in intel-rapl:0.
static char *full_name(const char *powercap, const char *zone, const char *name)
{
    g_autofree char *parent = g_build_filename(powercap, zone, NULL);
    *strrchr(parent, ':') = '\0';
    struct sysfs_line parent_name = sysfs_line(parent, "name");
    return g_strconcat(parent_name.text, "/", name, NULL);
}

// False if one of the zones cannot be read, for the rest would pass for the whole.
static bool add_zones(struct device *device, const char *powercap, const char *prefix)
{
    g_autoptr(GPtrArray) zones = sysfs_list(powercap);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t before = device->channel_count;
    for (guint i = 0; i < zones->len; i++) {
        g_autofree char *folder = g_build_filename(powercap, zones->pdata[i], NULL);
        struct sysfs_line name = sysfs_line(folder, "name");
        if (!g_str_has_prefix(zones->pdata[i], "intel-rapl:") ||
            !g_str_has_prefix(name.text, prefix) ||
            !g_hash_table_add(seen, full_name(powercap, zones->pdata[i], name.text)) ||
            add_zone(device, folder))
            continue;
        while (device->channel_count > before)
            g_free(device->channels[--device->channel_count].path);
        return false;
    }
    return device->channel_count > before;
}

static bool find(struct device *device, const struct sensor_site *site)
{
    g_autofree char *powercap = g_build_filename(site->sysfs_root, "class/powercap", NULL);
    if (!add_zones(device, powercap, "package-"))
        return false;
    device->covers = COVERS_CPU | (add_zones(device, powercap, "dram") ? COVERS_MEMORY : 0);
    device->update_ns = NS_PER_SECOND / 50;
    return true;
}

const struct driver rapl_driver = {"rapl", 1000, find, device_read_files, NULL};
