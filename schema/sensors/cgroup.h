// SPDX-License-Identifier: GPL-2.0-or-later
// What Slurm's cgroups, of version 1 or 2, count for a step.
#pragma once

#include <sys/types.h>

#include "schema/sensors/sysfs.h"

// The files that count a step's CPU time and its memory; each is NULL if it has none.
struct cgroup {
    char *cpu;
    char *memory;
};

// From the text of /proc/PID/cgroup for one of the step's processes, and for this one, which must
// be outside the step.
struct cgroup cgroup_find(const char *sysfs_root, const char *groups, const char *own_groups);
void cgroup_clear(struct cgroup *cgroup);

// Each is 0 if it is unknown. Memory leaves out the page cache, which Slurm's limit can reclaim.
int64_t cgroup_cpu_ns(const struct cgroup *cgroup);
uint64_t cgroup_memory_bytes(const struct cgroup *cgroup);
