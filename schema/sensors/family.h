// SPDX-License-Identifier: GPL-2.0-or-later
// A process's descendants, and whether they can run.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum family_state { FAMILY_GONE, FAMILY_RUNS, FAMILY_STOPPED };

// Stopped is by a signal, or in a frozen cgroup. A process that sleeps still runs.
enum family_state family_state(pid_t pid, const char *sysfs_root);

// A live descendant that has none of its own; 0 if there is none.
pid_t family_leaf(pid_t ancestor);

// Whether no descendant runs.
bool family_is_stopped(pid_t ancestor, const char *sysfs_root);
