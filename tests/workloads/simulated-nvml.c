// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for libnvidia-ml.so.1: one GPU that counts the energy of 300 W, and an older one that
// reads 200 W. While the file HANG_FILE exists, it does not answer.
#include <time.h>
#include <unistd.h>

#ifndef HANG_FILE
#define HANG_FILE ""
#endif

enum { SUCCESS = 0, NOT_SUPPORTED = 3 };

static int gpus[2];

int nvmlInit_v2(void)
{
    return SUCCESS;
}

int nvmlShutdown(void)
{
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 2;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu)
{
    *gpu = &gpus[index];
    return SUCCESS;
}

int nvmlDeviceGetTotalEnergyConsumption(void *gpu, unsigned long long *millijoules)
{
    struct timespec now;
    while (access(HANG_FILE, F_OK) == 0)
        usleep(100000);
    clock_gettime(CLOCK_MONOTONIC, &now);
    *millijoules = 300 * (1000ULL * now.tv_sec + now.tv_nsec / 1000000);
    return gpu == &gpus[0] ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(void *gpu, unsigned *milliwatts)
{
    *milliwatts = gpu == &gpus[0] ? 300000 : 200000;
    return SUCCESS;
}
