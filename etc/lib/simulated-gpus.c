// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for NVIDIA's library in the sandbox: two GPUs of 16 GB, with no sensor of power. A GPU
// is as busy as the process in its file says, while that lives. The files are in var/n2/gpus of
// $WORKVIZ_SANDBOX, and simulated-gpu-work writes them.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { SUCCESS = 0, GPU_COUNT = 2 };

struct work {
    unsigned pid; // 0 for none
    unsigned percent;
};

static int gpus[GPU_COUNT] = {0, 1};

static struct work work_of(const int *gpu)
{
    char text[4096];
    snprintf(text, sizeof text, "%s/var/n2/gpus/work%d", getenv("WORKVIZ_SANDBOX"), *gpu);
    FILE *file = fopen(text, "re");
    struct work work = {0};
    if (file && fgets(text, sizeof text, file)) {
        char *rest = NULL;
        work.pid = (unsigned)strtoul(text, &rest, 10);
        work.percent = (unsigned)strtoul(rest, NULL, 10);
    }
    if (file)
        fclose(file);
    return work.pid > 0 && kill((pid_t)work.pid, 0) == 0 ? work : (struct work){0};
}

int nvmlInit_v2(void)
{
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = GPU_COUNT;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu)
{
    *gpu = &gpus[index];
    return SUCCESS;
}

int nvmlDeviceGetUtilizationRates(void *gpu, unsigned percents[2])
{
    percents[0] = percents[1] = work_of(gpu).percent;
    return SUCCESS;
}

int nvmlDeviceGetMemoryInfo(void *gpu, unsigned long long total_free_used[3])
{
    total_free_used[0] = 16000000000;
    total_free_used[2] = work_of(gpu).pid ? 4000000000 : 0;
    total_free_used[1] = total_free_used[0] - total_free_used[2];
    return SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void *gpu, unsigned *count, unsigned *first_pid)
{
    *first_pid = work_of(gpu).pid;
    *count = *first_pid != 0;
    return SUCCESS;
}
