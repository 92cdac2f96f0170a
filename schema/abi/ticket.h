// SPDX-License-Identifier: GPL-2.0-or-later
// What the plugin tells workviz-node about one step on one node, in a file that only root can
// open. slurmstepd holds a flock on it until the step ends.
#pragma once

#include "schema/abi/copy_order.h"

#define DEFAULT_RUN_DIR "/run/workviz"
#define TICKET_SUFFIX ".ticket"
#define TICKET_DRAFT_SUFFIX ".draft"              // until its board is ready
#define TICKET_MAGIC UINT64_C(0x54454b4349545657) // "WVTICKET"

// Slurm's step ids, signed as in its database.
enum { STEP_EXTERN = -4, STEP_BATCH = -5, STEP_INTERACTIVE = -6 };

enum {
    TICKET_VERSION = 3,
    NODE_NAME_BYTES = 128,
    PARTITION_NAME_BYTES = 64,
    TICKET_MOST_GROUPS = 256
};

// What slurmstepd was told of the processes that it waited for, and of those that they did.
struct waited_use {
    int64_t cpu_ns;
    uint64_t read_bytes;
    uint64_t written_bytes;
    uint64_t largest_bytes; // the peak memory of one of them
};

struct ticket {
    uint64_t magic;
    uint32_t version;
    uint32_t job_id;
    int32_t step_id;
    uint32_t uid;
    uint32_t gid;
    uint32_t node_index;
    uint32_t node_count;
    uint32_t task_count; // on all of the step's nodes
    uint32_t cpus;       // on this node
    uint32_t slot_count; // 0 for a step with no board
    int64_t clock_offset_ns;
    int64_t clock_step_ns;    // how far the wall clock was set while the step ran
    int64_t opened_ns;        // in board time
    int64_t closed_ns;        // 0 until the step ends
    struct waited_use waited; // likewise
    char node[NODE_NAME_BYTES];
    uint32_t job_cores;     // that Slurm gave its job on this node; 0 if unknown
    uint32_t probe;         // 1 for a probe of `workviz top`
    int32_t stepd_pid;      // slurmstepd, from which its processes descend
    uint32_t pid_namespace; // the inode of the one that has that id
    uint32_t array_job_id;  // only in the batch step of an array's task; else 0
    uint32_t array_task;
    // These are from the job's environment, and serve only what its own user sees.
    uint32_t job_nodes;
    uint32_t job_cpus; // on its first node
    uint32_t gpus;     // the step's, on this node
    uint32_t closes;   // 1 for a script whose output is to end with its job's report
    char partition[PARTITION_NAME_BYTES];
    struct copy_order copy;
    uint32_t group_count;
    uint32_t groups[TICKET_MOST_GROUPS];
};
