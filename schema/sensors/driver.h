// SPDX-License-Identifier: GPL-2.0-or-later
// What each kind of sensor provides.
#pragma once

#include "schema/abi/instant.h"
#include "schema/sensors/sensor.h"
#include "schema/sensors/sysfs.h"

// Channels do not overlap, so they add up.
struct channel {
    char *path;
    void *handle;
    bool gauge;     // it reads microwatts, not a count of microjoules
    uint64_t scale; // from its own unit to that
    uint64_t range; // where a counter wraps; 0 if it does not
};

struct device {
    struct sysfs sysfs;
    const char *nvml_library;
    uint32_t covers;
    int64_t update_ns; // at the longest
    void *own;
    size_t channel_count;
    struct channel channels[SENSOR_MOST_CHANNELS];
};

struct driver {
    const char *name;
    double most_watts; // that one channel can believably show
    bool (*find)(struct device *device);
    bool (*read)(struct device *device, struct sample *sample);
    void (*close)(struct device *device); // may be NULL; also called when `find` has failed
};

extern const struct driver cray_driver, hwmon_meter_driver, rapl_driver, hwmon_sockets_driver,
    nvml_driver;

// Adds a channel, if `folder`/`file` holds a number and there is room.
bool device_add_file(struct device *device, const char *folder, const char *file,
                     struct channel channel);

// Reads a device whose channels are all such files.
bool device_read_files(struct device *device, struct sample *sample);
