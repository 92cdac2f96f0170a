// SPDX-License-Identifier: GPL-2.0-or-later
// A user's own copy of parts and traces: which files make up which step, with no help from Slurm.
#pragma once

#include "schema/record/part.h"
#include "schema/record/trace.h"

// What is remembered of a part between readings.
struct copied_part {
    const char *path;
    uint8_t hash[PART_HASH_BYTES];
    const char *cluster;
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
    GArray *ranks; // struct copied_rank, piece by piece
};

struct copied_rank {
    uint64_t run;
    uint32_t world_size;
    uint32_t rank;
};

// One attempt at a step, or one component of a heterogeneous step.
struct copied_step {
    const struct copied_part *first;
    GPtrArray *parts; // struct copied_part, at most one from each node
    GHashTable *runs; // a set of the ids of those that have a rank in it
    uint64_t rank_count;
    uint32_t largest_world;
    int64_t closed_ns;
    bool worthwhile;
    guint group; // equal for steps that share runs, and must be merged together
    bool chosen;
};

static inline struct copied_step *copied_step_at(const GPtrArray *steps, guint index)
{
    return steps->pdata[index];
}

// Which steps to choose.
struct step_choice {
    uint32_t job_id;
    const char *step;     // as step_label writes it; NULL for every step and attempt
    bool with_components; // also the same step of the other jobs that its runs span
    int64_t since_ns;     // parts that closed earlier are left out
};

// Reads JOBID.STEP, which the choice then points into. NULL chooses all.
bool step_choice_parse(const char *text, struct step_choice *choice);

bool step_choice_names(struct step_choice choice, double job_id, const char *step);

typedef struct copy Copy;

struct copy *copy_new(void);
void copy_free(struct copy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Copy, copy_free)

// Reads those of the parts that it has not read yet.
bool copy_add(struct copy *copy, const GPtrArray *paths, GError **error);

// Reads a part again, for the caller to free. Fails if its file has changed.
struct part *copy_read_part(const struct copied_part *known, GError **error);

struct trace *copy_read_trace(const char *path, GError **error);

// The struct copied_step of the chosen steps and of the others in their groups, in order of job and
// time. They hold while the copy does.
GPtrArray *copy_steps(const struct copy *copy, struct step_choice choice);

// Whether there are steps, and no more of their parts are to come.
bool copy_is_whole(const GPtrArray *steps);

// Whether any of the steps has something to show.
bool copy_is_worthwhile(const GPtrArray *steps);

// The part that has a trace's rank, or NULL. Sets `*home` to the index of the step in which the
// merge counts its run.
const struct copied_part *copy_find_trace(const GPtrArray *steps, const struct trace *trace,
                                          guint *home);
