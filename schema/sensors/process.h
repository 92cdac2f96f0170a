// SPDX-License-Identifier: GPL-2.0-or-later
// What the kernel says of a rank's process. Nothing here takes a lock that the process could hold.
#pragma once

#include "schema/record/live_rank.h"

// Whose board it is, and its clock.
struct board_owner {
    uid_t uid;
    int64_t opened_ns;
    int64_t clock_offset_ns;
};

struct process {
    enum process_state state;
    int64_t age_ns;
    int64_t cpu_ns; // of all threads
    uint32_t threads;
};

// The inode of the PID namespace that a process is in, or for 0 this one; 0 if it cannot be read.
uint32_t process_namespace(pid_t pid);

// Ranks in a PID namespace of their own get the ids that they have in this one, or 0.
void process_translate(struct live_rank *live_ranks, size_t count);

// The pid in a slot is its user's claim. So this is false unless the process is that user's and
// began between the step and the rank's MPI_Init.
bool process_read(const struct slot_head *head, const struct board_owner *owner,
                  struct process *process);

// How the ranks that have left MPI_Init are placed. `live_ranks` has one for each live rank.
struct crowding process_crowding(const struct live_rank *live_ranks, size_t count,
                                 const struct board_owner *owner);
