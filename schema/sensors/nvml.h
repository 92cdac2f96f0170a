// SPDX-License-Identifier: GPL-2.0-or-later
// NVIDIA's library, if it is installed. Each of its functions returns 0 for success.
#pragma once

#include <stdbool.h>

struct nvml_utilization {
    unsigned gpu; // percent
    unsigned memory;
};

struct nvml_memory {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
};

struct nvml_process {
    unsigned pid;
    unsigned long long bytes;
    unsigned instances[2];
};

// The last five are NULL where the driver lacks them.
struct nvml {
    void *library;
    bool started;
    unsigned count; // of GPUs
    int (*shutdown)(void);
    int (*handle)(unsigned index, void **gpu);
    int (*energy)(void *gpu, unsigned long long *millijoules);
    int (*power)(void *gpu, unsigned *milliwatts);
    int (*utilization)(void *gpu, struct nvml_utilization *utilization);
    int (*memory)(void *gpu, struct nvml_memory *memory);
    int (*processes)(void *gpu, unsigned *count, struct nvml_process *processes);
};

// False if there is no such library, or it has no GPU. It must be unloaded either way.
bool nvml_load(struct nvml *nvml, const char *library);
void nvml_unload(struct nvml *nvml);
