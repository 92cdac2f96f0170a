// SPDX-License-Identifier: GPL-2.0-or-later
// Samples what one step's processes use. doc/ledger.md has the method.
#pragma once

#include "schema/abi/ticket.h"
#include "schema/sensors/cgroup.h"
#include "schema/sensors/process_table.h"

// All that a restart must keep. Times are on the monotonic clock.
struct use_so_far {
    struct use use;
    int64_t looked_ns;
    int64_t watched_ns;     // the time between looks that were near enough to each other
    int64_t gpu_watched_ns; // that in which it is known which GPUs worked for the step
    pid_t most_blocked_pid;
};

struct use_watch {
    struct use_so_far so_far;
    pid_t stepd; // 0 if its processes cannot be found
    int64_t from_ns;
    int64_t due_ns;
    int64_t spent_ns; // this daemon's CPU time
    bool has_looked;
    bool knows_cgroup;
    struct cgroup cgroup;
    double blocked_threads; // on average, between the last two looks
    double runnable_threads;
};

// Also sets when the next is due. A step that is `stopped` is not blocked, whatever its state.
void use_watch_look(struct use_watch *watch, struct process_table *table, const char *sysfs_root,
                    bool stopped, int64_t now_ns);

// The whole of a step that has ended, with what slurmstepd was told by waiting for its tasks.
struct use use_watch_finish(const struct use_watch *watch, const struct ticket *ticket,
                            int64_t to_ns);
