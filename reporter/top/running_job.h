// SPDX-License-Identifier: GPL-2.0-or-later
// A running job as squeue knows it, which needs no accounting and suits every Slurm release.
#pragma once

#include "schema/base/error.h"

enum { JOB_MOST_COMPONENTS = 128 }; // Slurm's own limit

struct component {
    uint32_t id;
    uint32_t leader_id;
    int32_t het_group; // -1 unless the job is heterogeneous
    uint32_t nodes;
};

struct running_job {
    char label[32]; // 1234, 1234_7
    char name[128];
    uint32_t nodes;
    bool is_own; // as it need not be for root
    size_t component_count;
    struct component components[JOB_MOST_COMPONENTS];
};

// Finds one of the caller's running jobs. Of an array, that is the task with that very id.
bool running_job_find(const char *id, struct running_job *job, GError **error);

// The environment for Slurm's commands: this one, less what would shape or profile a step like the
// caller's own. The caller frees it.
char **running_job_environment(void);
