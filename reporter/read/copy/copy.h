// SPDX-License-Identifier: GPL-2.0-or-later
// A user's own copy of parts: which files make up which step, with no help from Slurm.
#pragma once

#include "reporter/merge/merge.h"

// What is remembered of a part between readings.
struct copied_part {
    char *path;
    uint8_t hash[PART_HASH_BYTES];
    const char *cluster; // interned, as is the node
    const char *node;
    uint32_t job_id;
    uint32_t array_job_id;
    uint32_t array_task;
    int32_t step_id;
    uint32_t node_index;
    uint32_t node_count;
    uint32_t task_count;
    int64_t opened_ns;
    int64_t closed_ns;
    bool worthwhile;
    GArray *shares; // struct run_share, for each of its pieces
};

struct run_share {
    uint64_t run;
    uint32_t world_size;
    GArray *ranks; // uint32_t
};

bool run_share_has(const struct run_share *share, uint32_t rank);

// One attempt at a step, or one component of a heterogeneous step.
struct copied_step {
    const struct copied_part *first;
    GPtrArray *parts; // struct copied_part, at most one from each node
    int64_t closed_ns;
    guint family; // equal for steps that share runs, and must be merged together
    bool chosen;
};

// Which steps to choose.
struct step_choice {
    uint32_t job_id;
    const char *step;     // as step_label writes it; NULL for every step and attempt
    bool with_components; // also the same step of the other jobs that its runs span
    int64_t since_ns;     // parts that closed earlier are left out
};

// Reads JOBID.STEP, which the choice then points into. NULL chooses all.
bool step_choice_parse(const char *text, struct step_choice *choice);

typedef struct copy Copy;

struct copy *copy_new(void);
void copy_free(struct copy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Copy, copy_free)

// Reads those of the files that it has not read yet.
bool copy_add(struct copy *copy, const GPtrArray *paths, GError **error);

// The struct copied_step of the chosen steps and their families, in order of job and time. They
// hold while the copy does.
GPtrArray *copy_steps(const struct copy *copy, struct step_choice choice);

// Whether there are steps, and no more of their parts are to come.
bool copy_is_whole(const GPtrArray *steps);

// Whether any of the steps has something to show.
bool copy_is_worthwhile(const GPtrArray *steps);

// Its handles are struct copied_part.
extern const struct part_loader copy_loader;
