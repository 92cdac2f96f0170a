// SPDX-License-Identifier: GPL-2.0-or-later
// The files of /proc/PID that can be read whatever the process is stuck in. A thread's id also
// does.
#pragma once

#include <sys/types.h>

#include "schema/sensors/sysfs.h"

struct proc_stat {
    char name[16];
    char state; // as ps shows it
    uid_t uid;
    pid_t parent;
    pid_t session;
    uint32_t threads;
    int64_t cpu_ns;     // of all threads
    int64_t reaped_ns;  // of the descendants that were waited for
    int64_t started_ns; // on CLOCK_BOOTTIME
    uint64_t resident_bytes;
};

// Of one thread.
struct proc_schedule {
    int64_t run_ns;
    int64_t queued_ns;
};

// To and from storage, with those of the descendants that were waited for.
struct proc_bytes {
    uint64_t read;
    uint64_t written;
};

// `sysfs` may be NULL. Each gives zeros if it cannot read: no state, for a process that is gone.
struct proc_stat proc_stat(struct sysfs *sysfs, pid_t pid);
struct proc_schedule proc_schedule(pid_t pid);
struct proc_bytes proc_bytes(pid_t pid);

// Lustre waits in the state I, which does not add to the load average.
static inline bool proc_is_blocked(char state)
{
    return state == 'D' || state == 'I';
}
