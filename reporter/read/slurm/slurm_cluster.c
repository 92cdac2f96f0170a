// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/slurm_cluster.h"

#include "reporter/read/dump/dump_values.h"
#include "reporter/read/slurm/libslurm.h"

static double each_node(double total, double nodes)
{
    return fmod(total, nodes) == 0 ? total / nodes : NAN;
}

bool slurm_partition_shapes(GHashTable *shapes, GError **error)
{
    partition_info_msg_t *partitions = NULL;
    if (!libslurm_start(error))
        return false;
    libslurm_enter();
    if (!libslurm_leave(slurm_load_partitions(0, &partitions, SHOW_ALL) == SLURM_SUCCESS,
                        "slurmctld", error))
        return false;

    for (uint32_t i = 0; i < partitions->record_count; i++) {
        const partition_info_t *partition = &partitions->partition_array[i];
        double gpus =
            named_tres_count(partition->tres_fmt_str ? partition->tres_fmt_str : "", "gres/gpu");
        struct node_shape shape = {each_node(partition->total_cpus, partition->total_nodes),
                                   each_node(gpus, partition->total_nodes), NAN};
        g_hash_table_insert(shapes, g_strdup(partition->name), g_memdup2(&shape, sizeof shape));
    }
    slurm_free_partition_info_msg(partitions);
    return true;
}
