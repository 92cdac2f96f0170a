// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld knows of jobs, and their rows do not say.
#pragma once

#include "reporter/model/job.h"

// Its answers so far. It starts as zeros.
typedef struct controller {
    GHashTable *shapes;
} Controller;

static inline void controller_clear(struct controller *controller)
{
    g_clear_pointer(&controller->shapes, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Controller, controller_clear)

// The mean of a partition's nodes, unknown where that is not a whole number; NULL if there is no
// such partition. It asks once, so only the first call can set an error.
const struct node_shape *controller_shape(struct controller *controller, const char *partition,
                                          GError **error);

struct open_job {
    uint32_t id;
    uint32_t uid;
};

// Of an array of struct open_job, which the accounting has as running, keeps those that slurmctld
// does not know. It keeps none that it cannot be sure of.
void controller_keep_runaways(const struct config *config, GArray *jobs);
