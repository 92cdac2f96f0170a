// SPDX-License-Identifier: GPL-2.0-or-later
// What the files behind slurmdb.h share.
#pragma once

#include "reporter/read/slurm/libslurm.h"
#include "reporter/read/slurm/slurm_terms.h"
#include "reporter/read/slurm/slurmdb.h"

struct slurmdb {
    void *connection;
    int socket; // -1 if it was not found
    SlurmList *clusters;
    SlurmList *qos_list;
    GHashTable *qos; // its records, by id
    GHashTable *user_names;
    struct gpu_tres gpus;
};

// The step_list of a job condition.
SlurmList *slurmdb_selection(const struct job_selector *selectors, size_t count);
