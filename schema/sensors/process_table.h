// SPDX-License-Identifier: GPL-2.0-or-later
// Every process of the node, and the step that each is in.
#pragma once

#include "schema/record/use.h"
#include "schema/sensors/proc.h"

// What is kept of a step's process from one look to the next.
struct process_history {
    bool was_blocked; // when its main thread was last seen off the CPUs
    int64_t cpu_ns;
    int64_t blocked_ns;
    struct proc_schedule schedule;
    struct proc_bytes bytes;
    char named_as[16]; // its name in the kernel when `program` was found
    struct program_name program;
};

struct listed_process {
    pid_t pid;
    pid_t parent; // these two as they were when it was first seen
    pid_t session;
    pid_t stepd; // 0 if it is in no step
    ino_t inode; // another means that the id may have come round again
    int64_t started_ns;
    unsigned listing;
    struct process_history *history; // freed with it
};

struct process_table *process_table_new(void);
void process_table_free(struct process_table *table);

// A process is in the step of the slurmstepd that it descends from, or whose session it is in, and
// stays so if it is orphaned. It costs little unless a process has been started since the last
// time. False if descriptors ran out.
bool process_table_update(struct process_table *table, const GArray *stepds);

// The struct listed_process of a step, by their start, so that each comes after its parent. The
// caller frees the array.
GPtrArray *process_table_of_step(const struct process_table *table, pid_t stepd);

// 0 for a process that is in no step, or not listed.
pid_t process_table_stepd(const struct process_table *table, pid_t pid);

void process_table_remove(struct process_table *table, pid_t pid);
