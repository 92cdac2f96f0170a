// SPDX-License-Identifier: GPL-2.0-or-later
// The kernel's powercap zones for RAPL, which AMD's processors have under the same name. Cores and
// graphics lie within their package, psys overlaps everything, and intel-rapl-mmio repeats the
// packages; so only packages and DRAM count, each once.
#include "schema/sensors/driver.h"

#define MOST_READING_GAP_MICROJOULES 50e6

enum vendor { VENDOR_UNKNOWN, VENDOR_INTEL, VENDOR_AMD_OR_HYGON };

static bool add_zone(struct device *device, const char *folder)
{
    struct channel channel = {.scale = 1};
    return sysfs_number(&device->sysfs, folder, "max_energy_range_uj", &channel.range) &&
           channel.range > 0 && device_add_file(device, folder, "energy_uj", channel);
}

// The kernel numbers vendors in a processor's alias: "cpu:type:x86,ven0002fam0019...".
static enum vendor find_vendor(struct device *device)
{
    struct sysfs_line alias =
        sysfs_line(&device->sysfs, device->sysfs.root, "devices/system/cpu/modalias");
    if (strstr(alias.text, "ven0002") || strstr(alias.text, "ven0009"))
        return VENDOR_AMD_OR_HYGON;
    return strstr(alias.text, "ven0000") ? VENDOR_INTEL : VENDOR_UNKNOWN;
}

// Some kernels give each die a zone, package-N-die-M. Intel's dies have a counter each, while AMD's
// all show their socket's. Where the vendor is not known, counters that agree are one.
static bool repeats_socket(struct device *device, GHashTable *seen, enum vendor vendor,
                           const char *folder, const char *name)
{
    const char *die = strstr(name, "-die-");
    uint64_t microjoules = 0;
    if (!die || vendor == VENDOR_INTEL)
        return false;
    g_autofree char *socket = g_strndup(name, (gsize)(die - name));
    const char *first = g_hash_table_lookup(seen, socket);
    if (!first) {
        g_hash_table_insert(seen, g_steal_pointer(&socket), g_strdup(folder));
        return false;
    }
    uint64_t first_microjoules = 0;
    return vendor == VENDOR_AMD_OR_HYGON ||
           (sysfs_number(&device->sysfs, first, "energy_uj", &first_microjoules) &&
            sysfs_number(&device->sysfs, folder, "energy_uj", &microjoules) &&
            fabs((double)microjoules - (double)first_microjoules) < MOST_READING_GAP_MICROJOULES);
}

// The names of a zone and of its parent: intel-rapl:0:1 lies in intel-rapl:0.
static char *full_name(struct device *device, const char *powercap, const char *zone,
                       const char *name)
{
    g_autofree char *parent = g_build_filename(powercap, zone, NULL);
    *strrchr(parent, ':') = '\0';
    struct sysfs_line parent_name = sysfs_line(&device->sysfs, parent, "name");
    return g_strconcat(parent_name.text, "/", name, NULL);
}

// False if one of the zones cannot be read, for the rest would pass for the whole.
static bool add_zones(struct device *device, const char *powercap, const char *prefix,
                      enum vendor vendor)
{
    g_autoptr(GPtrArray) zones = sysfs_list(&device->sysfs, powercap);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    size_t before = device->channel_count;
    for (guint i = 0; i < zones->len; i++) {
        g_autofree char *folder = g_build_filename(powercap, zones->pdata[i], NULL);
        struct sysfs_line name = sysfs_line(&device->sysfs, folder, "name");
        if (!g_str_has_prefix(zones->pdata[i], "intel-rapl:") ||
            !g_str_has_prefix(name.text, prefix) ||
            !g_hash_table_insert(seen, full_name(device, powercap, zones->pdata[i], name.text),
                                 NULL) ||
            repeats_socket(device, seen, vendor, folder, name.text) || add_zone(device, folder))
            continue;
        while (device->channel_count > before)
            g_free(device->channels[--device->channel_count].path);
        return false;
    }
    return device->channel_count > before;
}

static bool find(struct device *device)
{
    g_autofree char *powercap = g_build_filename(device->sysfs.root, "class/powercap", NULL);
    enum vendor vendor = find_vendor(device);
    if (!add_zones(device, powercap, "package-", vendor))
        return false;
    device->covers = COVERS_CPU | (add_zones(device, powercap, "dram", vendor) ? COVERS_MEMORY : 0);
    device->update_ns = NS_PER_SECOND / 50;
    return true;
}

const struct driver rapl_driver = {"rapl", 1000, find, device_read_files, NULL};
