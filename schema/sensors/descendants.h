// SPDX-License-Identifier: GPL-2.0-or-later
// A process's descendants, and whether they can run.
#pragma once

#include <sys/types.h>

#include "schema/sensors/sysfs.h"

enum descendant_state { DESCENDANT_GONE, DESCENDANT_RUNS, DESCENDANT_STOPPED };

// Stopped is by a signal, or in a frozen cgroup. A process that sleeps still runs.
enum descendant_state descendant_state(struct sysfs *sysfs, pid_t pid);

// A live descendant that has none of its own; 0 if there is none.
pid_t descendant_leaf(struct sysfs *sysfs, pid_t ancestor);

// Whether no descendant runs.
bool descendants_are_stopped(struct sysfs *sysfs, pid_t ancestor);
