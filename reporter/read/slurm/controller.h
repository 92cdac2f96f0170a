// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld knows of jobs, and their rows do not say.
#pragma once

#include "reporter/model/job.h"

// The shape of a partition's nodes. slurmctld is asked, once, for what the configuration lacks.
struct node_shape controller_shape(const struct config *config, const char *partition);

// Fills in the shapes of these jobs, and then their steps' charges as reports have them.
void controller_charge(const struct config *config, struct job *jobs, size_t count);

struct open_job {
    uint32_t id;
    uint32_t uid;
};

// Of an array of struct open_job, which the accounting has as running, keeps those that slurmctld
// does not know. It keeps none that it cannot be sure of.
void controller_keep_runaways(const struct config *config, GArray *jobs);
