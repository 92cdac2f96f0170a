// SPDX-License-Identifier: GPL-2.0-or-later
// The codes in Slurm's accounting, in sacct's words. It needs no libslurm.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "reporter/model/job.h"

enum { TRES_CPU = 1, TRES_MEMORY = 2, TRES_ENERGY = 3, TRES_NODE = 4, TRES_BILLING = 5 };

// The count under an id in a string such as "1=8,4=2"; `absent` if it has none.
double tres_count(const char *tres, uint32_t id, double absent);

// The ids under which a site accounts for GPUs: gres/gpu, and types such as gres/gpu:a100.
typedef struct gpu_tres {
    uint32_t any_type; // 0 if there is none
    GArray *types;     // uint32_t; NULL if there are none
} GpuTres;

// Keeps the id of a TRES if it is one of them.
void gpu_tres_add(struct gpu_tres *gpus, uint32_t id, const char *type, const char *name);
void gpu_tres_clear(struct gpu_tres *gpus);

// NaN if the site accounts for no GPUs.
double gpu_tres_count(const struct gpu_tres *gpus, const char *tres);

// After a resize, Slurm can give the job's new row the start of its first. The row's time of
// submission is then that of the resize.
int64_t slurm_row_start(int64_t submit, int64_t start, int64_t end);

// As in 6_1 or 9+1, kept in `strings`; NULL for a job that is in no array and has no components.
const char *slurm_job_label(uint32_t array_id, uint32_t array_task, uint32_t leader_id,
                            uint32_t offset, GStringChunk *strings);

// From a step's CPU time and its TRESUsageInTot, which may be NULL.
void slurm_set_usage(struct allocation *step, double cpu_seconds, const char *usage);

// Slurm leaves out a billing TRES of 0, and may mark a usage factor as not set.
double slurm_billing(const char *tres, double usage_factor);

// 0 if it has none of its own.
double slurm_limit_seconds(uint32_t minutes);

// NaN for the values by which Slurm means that it has no reading.
double slurm_joules(double reported);

const char *slurm_state_name(uint32_t state);

// The local name of a user whose job has no association, else the number. `known` keeps the
// answers, as a directory service is slow.
const char *user_name(GHashTable *known, uint32_t uid);
GHashTable *user_names_new(void);

// False for NULL, and for a name that this host does not know.
bool user_id(const char *name, uint32_t *uid);

// A requested CPU frequency, kept in `strings`; NULL for none.
const char *slurm_frequency_name(uint32_t frequency, GStringChunk *strings);
