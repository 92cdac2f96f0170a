// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/controller.h"

#include <unistd.h>

#include "reporter/read/slurm/libslurm.h"
#include "reporter/read/slurm/slurm_cluster.h"
#include "reporter/usage/apportion.h"

struct node_shape controller_shape(const struct config *config, const char *partition)
{
    static GHashTable *shapes;
    struct node_shape shape = config_shape(config, partition);
    if (!isnan(shape.cores) || !partition)
        return shape;
    if (!shapes) {
        shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        slurm_partition_shapes(shapes, NULL);
    }
    node_shape_fill(&shape, g_hash_table_lookup(shapes, partition));
    return shape;
}

void controller_charge(const struct config *config, struct job *jobs, size_t count)
{
    for (struct job *job = jobs; job < jobs + count; job++) {
        job->shape = controller_shape(config, job->partition);
        node_shape_fill(&job->shape, &(struct node_shape){.max_watts = DEFAULT_MAX_WATTS});
    }
    jobs_charge(jobs, count, time(NULL));
}

// NULL if there is no answer for this cluster.
static GHashTable *known_ids(const struct config *config)
{
    job_info_msg_t *jobs = NULL;
    if (!libslurm_start(NULL) ||
        (config->cluster && g_ascii_strcasecmp(config->cluster, slurm_conf.cluster_name) != 0))
        return NULL;
    libslurm_enter();
    if (!libslurm_leave(slurm_load_jobs(0, &jobs, SHOW_ALL) == SLURM_SUCCESS, "slurmctld", NULL))
        return NULL;
    GHashTable *ids = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < jobs->record_count; i++)
        g_hash_table_add(ids, GUINT_TO_POINTER(jobs->job_array[i].job_id));
    slurm_free_job_info_msg(jobs);
    return ids;
}

void controller_keep_runaways(const struct config *config, GArray *jobs)
{
    g_autoptr(GHashTable) known = jobs->len > 0 ? known_ids(config) : NULL;
    bool sees_all = !(slurm_conf.private_data & PRIVATE_DATA_JOBS) || geteuid() == 0 ||
                    geteuid() == slurm_conf.slurm_user_id;
    guint kept = 0;
    for (guint i = 0; known && i < jobs->len; i++) {
        struct open_job job = g_array_index(jobs, struct open_job, i);
        if ((sees_all || job.uid == geteuid()) &&
            !g_hash_table_contains(known, GUINT_TO_POINTER(job.id)))
            g_array_index(jobs, struct open_job, kept++) = job;
    }
    g_array_set_size(jobs, kept);
}
