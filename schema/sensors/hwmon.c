// SPDX-License-Identifier: GPL-2.0-or-later
// hwmon chips. Their files do not say what a channel measures, nor which channels overlap, so only
// chips whose drivers document it are read.
#include "schema/base/shorthand.h"
#include "schema/sensors/driver.h"

// The folders of the chips whose name has this prefix. Older drivers keep their files in `device`.
static GPtrArray *find_chips(struct device *device, const char *prefix)
{
    g_autofree char *hwmon = g_build_filename(device->sysfs.root, "class/hwmon", NULL);
    g_autoptr(GPtrArray) names = sysfs_list(&device->sysfs, hwmon);
    GPtrArray *chips = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        char *folder = g_build_filename(hwmon, names->pdata[i], NULL);
        struct sysfs_line name = sysfs_line(&device->sysfs, folder, "name");
        if (!name.text[0])
            name = sysfs_line(&device->sysfs, folder, "device/name");
        if (g_str_has_prefix(name.text, prefix))
            g_ptr_array_add(chips, folder);
        else
            g_free(folder);
    }
    return chips;
}

static struct sysfs_line attribute(struct device *device, const char *chip, const char *file)
{
    g_autofree char *older = g_build_filename(chip, "device", NULL);
    struct sysfs_line line = sysfs_line(&device->sysfs, chip, file);
    return line.text[0] ? line : sysfs_line(&device->sysfs, older, file);
}

static bool add_attribute(struct device *device, const char *chip, const char *file, bool gauge)
{
    g_autofree char *older = g_build_filename(chip, "device", NULL);
    struct channel channel = {.gauge = gauge, .scale = 1};
    return device_add_file(device, chip, file, channel) ||
           device_add_file(device, older, file, channel);
}

static bool add_meter(struct device *device, const char *chip)
{
    enum { MOST_INTERVAL_MS = 3600 * 1000 };
    struct sysfs_line interval = attribute(device, chip, "power1_average_interval");
    uint64_t interval_ms = 0;
    if (!sysfs_parse(interval.text, &interval_ms))
        interval_ms = 0;
    device->update_ns =
        MAX(device->update_ns, (int64_t)MIN(interval_ms, MOST_INTERVAL_MS) * 1000000);
    return add_attribute(device, chip, "energy1_input", false) ||
           add_attribute(device, chip, "power1_average", true) ||
           add_attribute(device, chip, "power1_input", true);
}

// NVIDIA's Grace has nested ACPI meters for each socket. A module holds a Grace and its GPU.
static bool add_grace_meters(struct device *device, const GPtrArray *meters)
{
    static const struct {
        const char *label;
        uint32_t covers;
    } levels[] = {{"Module Power Socket", COVERS_CPU | COVERS_MEMORY | COVERS_GPU},
                  {"Grace Power Socket", COVERS_CPU | COVERS_MEMORY}};
    for (size_t level = 0; level < G_N_ELEMENTS(levels) && device->channel_count == 0; level++) {
        device->covers = levels[level].covers;
        for (guint i = 0; i < meters->len; i++) {
            struct sysfs_line label = attribute(device, meters->pdata[i], "power1_oem_info");
            if (g_str_has_prefix(label.text, levels[level].label) &&
                !add_meter(device, meters->pdata[i]))
                return false;
        }
    }
    return device->channel_count > 0;
}

static bool find_meter(struct device *device)
{
    g_autoptr(GPtrArray) acpi = find_chips(device, "power_meter");
    g_autoptr(GPtrArray) aem = find_chips(device, "aem");
    device->update_ns = NS_PER_SECOND / 10;
    if (acpi->len > 1)
        return add_grace_meters(device, acpi);
    const GPtrArray *meters = acpi->len > 0 ? acpi : aem;
    device->covers = COVERS_NODE;
    return meters->len == 1 && add_meter(device, meters->pdata[0]);
}

// amd_energy has a counter for each core, and then one for each socket, which includes them.
static bool find_sockets(struct device *device)
{
    g_autoptr(GPtrArray) chips = find_chips(device, "amd_energy");
    if (chips->len == 0)
        return false;
    g_autoptr(GPtrArray) files = sysfs_list(&device->sysfs, chips->pdata[0]);
    device->covers = COVERS_CPU;
    device->update_ns = NS_PER_SECOND / 50;
    EACH_POINTER(const char, file, files) {
        if (!g_str_has_suffix(file, "_label"))
            continue;
        struct sysfs_line label = sysfs_line(&device->sysfs, chips->pdata[0], file);
        g_autofree char *input = g_strdup_printf("%.*s_input", (int)strcspn(file, "_"), file);
        if (g_str_has_prefix(label.text, "Esocket") &&
            !add_attribute(device, chips->pdata[0], input, false))
            return false;
    }
    return device->channel_count > 0;
}

const struct driver hwmon_meter_driver = {"hwmon", 20000, find_meter, device_read_files, NULL};
const struct driver hwmon_sockets_driver = {"hwmon", 1000, find_sockets, device_read_files, NULL};
