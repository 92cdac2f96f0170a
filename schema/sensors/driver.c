// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/driver.h"

bool device_add_file(struct device *device, const char *folder, const char *file,
                     struct channel channel)
{
    if (device->channel_count == SENSOR_MOST_CHANNELS ||
        !sysfs_number(&device->sysfs, folder, file, &(uint64_t){0}))
        return false;
    channel.path = g_build_filename(folder, file, NULL);
    device->channels[device->channel_count++] = channel;
    return true;
}

bool device_read_files(struct device *device, struct sample *sample)
{
    for (size_t i = 0; i < device->channel_count; i++)
        if (!sysfs_number(&device->sysfs, device->channels[i].path, NULL, &sample->values[i]))
            return false;
    return true;
}
