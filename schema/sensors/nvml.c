// SPDX-License-Identifier: GPL-2.0-or-later
// NVIDIA's GPUs, through their library if it is installed. Volta and later count millijoules; older
// ones give milliwatts. Each function returns 0 for success.
#include <dlfcn.h>

#include "schema/sensors/driver.h"

struct nvml {
    void *library;
    bool started;
    int (*init)(void);
    int (*shutdown)(void);
    int (*count)(unsigned *count);
    int (*handle)(unsigned index, void **gpu);
    int (*energy)(void *gpu, unsigned long long *millijoules);
    int (*power)(void *gpu, unsigned *milliwatts);
};

static bool load(struct nvml *nvml, const char *library)
{
    // The library starts threads, so its code must stay.
    nvml->library = library[0] ? dlopen(library, RTLD_NOW | RTLD_NODELETE) : NULL;
    if (!nvml->library)
        return false;
    nvml->init = dlsym(nvml->library, "nvmlInit_v2");
    nvml->shutdown = dlsym(nvml->library, "nvmlShutdown");
    nvml->count = dlsym(nvml->library, "nvmlDeviceGetCount_v2");
    nvml->handle = dlsym(nvml->library, "nvmlDeviceGetHandleByIndex_v2");
    nvml->energy = dlsym(nvml->library, "nvmlDeviceGetTotalEnergyConsumption");
    nvml->power = dlsym(nvml->library, "nvmlDeviceGetPowerUsage");
    nvml->started = nvml->init && nvml->count && nvml->handle && nvml->init() == 0;
    return nvml->started;
}

static bool read_gpu(const struct nvml *nvml, const struct channel *channel, uint64_t *value)
{
    unsigned long long millijoules = 0;
    unsigned milliwatts = 0;
    bool read = channel->gauge ? nvml->power && nvml->power(channel->handle, &milliwatts) == 0
                               : nvml->energy && nvml->energy(channel->handle, &millijoules) == 0;
    *value = channel->gauge ? milliwatts : millijoules;
    return read;
}

static bool find(struct device *device)
{
    struct nvml *nvml = device->own = g_new0(struct nvml, 1);
    unsigned count = 0;
    if (!load(nvml, device->nvml_library) || nvml->count(&count) != 0 ||
        count > SENSOR_MOST_CHANNELS)
        return false;

    device->covers = COVERS_GPU;
    device->update_ns = NS_PER_SECOND / 10;
    for (unsigned i = 0; i < count; i++) {
        struct channel *channel = &device->channels[device->channel_count++];
        channel->scale = 1000;
        if (nvml->handle(i, &channel->handle) != 0)
            return false;
        channel->gauge = !read_gpu(nvml, channel, &(uint64_t){0});
        if (!read_gpu(nvml, channel, &(uint64_t){0}))
            return false;
    }
    return count > 0;
}

static bool read_gpus(struct device *device, struct sample *sample)
{
    for (size_t i = 0; i < device->channel_count; i++)
        if (!read_gpu(device->own, &device->channels[i], &sample->values[i]))
            return false;
    return true;
}

static void close_device(struct device *device)
{
    struct nvml *nvml = device->own;
    if (nvml->started && nvml->shutdown)
        nvml->shutdown();
    if (nvml->library)
        dlclose(nvml->library);
    g_free(nvml);
}

const struct driver nvml_driver = {"nvml", 3000, find, read_gpus, close_device};
