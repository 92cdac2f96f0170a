// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/controller.h"

#include <unistd.h>

#include "reporter/read/dump/dump_values.h"
#include "reporter/read/slurm/libslurm.h"

static double each_node(double total, double nodes)
{
    return fmod(total, nodes) == 0 ? total / nodes : NAN;
}

static void ask_for_shapes(GHashTable *shapes, GError **error)
{
    partition_info_msg_t *partitions = NULL;
    if (!libslurm_start(error))
        return;
    libslurm_enter();
    if (!libslurm_leave(slurm_load_partitions(0, &partitions, SHOW_ALL) == SLURM_SUCCESS,
                        "slurmctld", error))
        return;
    for (uint32_t i = 0; i < partitions->record_count; i++) {
        const partition_info_t *partition = &partitions->partition_array[i];
        double gpus =
            named_tres_count(partition->tres_fmt_str ? partition->tres_fmt_str : "", "gres/gpu");
        struct node_shape shape = {
            each_node(partition->total_cpus, partition->total_nodes),
            each_node(gpus, partition->total_nodes), NAN,
            tres_memory_bytes(partition->tres_fmt_str ? partition->tres_fmt_str : "", 0x1p20) /
                0x1p30 / partition->total_nodes};
        g_hash_table_insert(shapes, g_strdup(partition->name), g_memdup2(&shape, sizeof shape));
    }
    slurm_free_partition_info_msg(partitions);
}

const struct node_shape *controller_shape(struct controller *controller, const char *partition,
                                          GError **error)
{
    if (partition && !controller->shapes) {
        controller->shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        ask_for_shapes(controller->shapes, error);
    }
    return partition ? g_hash_table_lookup(controller->shapes, partition) : NULL;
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
