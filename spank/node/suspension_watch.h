// SPDX-License-Identifier: GPL-2.0-or-later
// Finds when Slurm has suspended a job, which it tells no plugin. It sends each process SIGTSTP,
// and two seconds later SIGSTOP, or freezes their cgroup. So one process of each step is watched,
// and a job is suspended from when that stopped, if all of its processes on the node then do. A job
// that stops only some of them gains nothing by it.
#pragma once

#include "schema/record/part.h"

// Between two looks.
#define SUSPENSION_MOST_GAP_NS NS_PER_SECOND

// Of one step. Its times are on the monotonic clock.
struct suspension_watch {
    uint32_t job_id;
    pid_t stepd;       // 0 if its processes cannot be found
    pid_t pid;         // of the watched process; 0 for none
    bool watches_rank; // else another is chosen from time to time, as a launcher stops late
    int64_t chosen_ns;
    int64_t choice_gap_ns;
    int64_t looked_ns;
    int64_t since_ns;   // when the watched process stopped; 0 while it runs
    int64_t checked_ns; // when all of the job's processes were last looked at
    GArray *intervals;  // struct interval; the last ends at INT64_MAX while it lasts
};

// Looks at the running steps in an array of struct suspension_watch pointers. Returns the time up
// to which it is settled whether they ran; INT64_MAX if that is now.
int64_t suspension_watch_look(const GPtrArray *steps, const char *sysfs_root, int64_t now_ns);

bool suspension_lasts(const struct suspension_watch *step);

// For a step that ended at that time. Returns how long it was suspended in all.
int64_t suspension_watch_finish(struct suspension_watch *step, int64_t ended_ns);
