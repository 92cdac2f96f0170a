// SPDX-License-Identifier: GPL-2.0-or-later
// How busy a node's GPUs are, and which processes use them: NVIDIA's through NVML, else AMD's
// through sysfs.
#pragma once

#include <sys/types.h>

#include "schema/record/use.h"

enum { GPU_MOST_PROCESSES = 16 };

struct gpu_state {
    double busy_share;
    uint64_t used_bytes;
    uint64_t total_bytes;
    uint32_t process_count;
    pid_t processes[GPU_MOST_PROCESSES];
};

// Stands for the time since the reading before it, on the monotonic clock.
struct gpu_reading {
    int64_t from_ns;
    int64_t to_ns;
    uint32_t count;
    struct gpu_state gpus[USE_MOST_GPUS];
};

// NULL if the node has none.
struct gpus *gpus_open(const char *sysfs_root, const char *nvml_library);
void gpus_close(struct gpus *gpus);

// Fills in the GPUs. False if one does not tell, as under MIG.
bool gpus_read(struct gpus *gpus, struct gpu_reading *reading);
