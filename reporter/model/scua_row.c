// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/scua_row.h"

bool scua_is_missing_word(const char *text)
{
    static const char *const words[] = {"NA",   "N/A",  "n/a",  "NaN", "nan",  "-NaN", "-nan",
                                        "NULL", "null", "#N/A", "#NA", "<NA>", NULL};
    return g_strv_contains(words, text);
}

void scua_row_work_out(struct scua_row *row, const struct node_shape *shape, enum unit unit,
                       bool whole_nodes)
{
    if (row->worked_out)
        return;
    struct usage *usage = &row->usage;
    double cores = shape->cores;
    double seconds = usage->seconds < 0 ? 0 : usage->seconds;
    bool in_gpus = unit == UNIT_GPU;
    double part = in_gpus ? usage->gpus / shape->gpus : usage->tasks / cores;
    usage->whole_nodes = !(usage->nodes == 1 && part > 0 && part < 1);

    bool few_tasks = usage->nodes == 1 && usage->tasks > 0 && usage->tasks < cores;
    usage->cores = isnan(cores) || few_tasks ? usage->tasks : usage->nodes * cores;
    usage->amounts[UNIT_NODE] = (usage->whole_nodes || whole_nodes ? usage->nodes : part) * seconds;
    usage->amounts[UNIT_CORE] = usage->cores * seconds;
    usage->amounts[UNIT_GPU] = usage->gpus * seconds;
    usage_set_node_energy(usage, row->joules / (seconds * usage->nodes), shape, UNIT_NODE);
}
