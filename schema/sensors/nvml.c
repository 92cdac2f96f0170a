// SPDX-License-Identifier: GPL-2.0-or-later
// Also the sensor of NVIDIA's GPUs. Volta and later count millijoules; older ones give milliwatts.
#include "schema/sensors/nvml.h"

#include <dlfcn.h>

#include "schema/sensors/driver.h"

bool nvml_load(struct nvml *nvml, const char *library)
{
    // The library starts threads, so its code must stay.
    *nvml = (struct nvml){.library = library[0] ? dlopen(library, RTLD_NOW | RTLD_NODELETE) : NULL};
    if (!nvml->library)
        return false;
    int (*init)(void) = dlsym(nvml->library, "nvmlInit_v2");
    int (*count)(unsigned *) = dlsym(nvml->library, "nvmlDeviceGetCount_v2");
    nvml->shutdown = dlsym(nvml->library, "nvmlShutdown");
    nvml->handle = dlsym(nvml->library, "nvmlDeviceGetHandleByIndex_v2");
    nvml->energy = dlsym(nvml->library, "nvmlDeviceGetTotalEnergyConsumption");
    nvml->power = dlsym(nvml->library, "nvmlDeviceGetPowerUsage");
    nvml->utilization = dlsym(nvml->library, "nvmlDeviceGetUtilizationRates");
    nvml->memory = dlsym(nvml->library, "nvmlDeviceGetMemoryInfo");
    nvml->processes = dlsym(nvml->library, "nvmlDeviceGetComputeRunningProcesses_v2");
    nvml->started = init && count && nvml->handle && init() == 0;
    if (nvml->started && count(&nvml->count) != 0)
        nvml->count = 0;
    return nvml->count > 0;
}

void nvml_unload(struct nvml *nvml)
{
    if (nvml->started && nvml->shutdown)
        nvml->shutdown();
    if (nvml->library)
        dlclose(nvml->library);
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
    if (!nvml_load(nvml, device->nvml_library) || nvml->count > SENSOR_MOST_CHANNELS)
        return false;

    device->covers = COVERS_GPU;
    device->update_ns = NS_PER_SECOND / 10;
    for (unsigned i = 0; i < nvml->count; i++) {
        struct channel *channel = &device->channels[device->channel_count++];
        channel->scale = 1000;
        if (nvml->handle(i, &channel->handle) != 0)
            return false;
        channel->gauge = !read_gpu(nvml, channel, &(uint64_t){0});
        if (!read_gpu(nvml, channel, &(uint64_t){0}))
            return false;
    }
    return true;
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
    nvml_unload(device->own);
    g_free(device->own);
}

const struct driver nvml_driver = {"nvml", 3000, find, read_gpus, close_device};
