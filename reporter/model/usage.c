// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/usage.h"

#include <math.h>

#include "reporter/model/catalog.h"

const char *usage_program(const struct usage *usage)
{
    if (usage->program)
        return usage->program;
    return path_last_component(usage->executable ? usage->executable : usage->name);
}

const char *size_class_name(unsigned index)
{
    static const char *const names[SIZE_CLASSES] = {
        "1 node",          "2 nodes",         "3-4 nodes",        "5-8 nodes",
        "9-16 nodes",      "17-32 nodes",     "33-64 nodes",      "65-128 nodes",
        "129-256 nodes",   "257-512 nodes",   "513-1024 nodes",   "1025-2048 nodes",
        "2049-4096 nodes", "4097-8192 nodes", "8193-16384 nodes", "16385 nodes or more",
    };
    return names[index];
}

void usage_set_node_energy(struct usage *usage, double watts, const struct node_shape *shape,
                           enum unit unit)
{
    bool believable = watts > 0 && watts <= shape->max_watts;
    bool by_gpus =
        unit == UNIT_GPU && usage->nodes == 1 && usage->gpus > 0 && usage->gpus <= shape->gpus;
    usage->node_watts = believable ? watts : NAN;
    usage->joules = usage->node_watts *
                    (by_gpus ? usage->amounts[UNIT_GPU] / shape->gpus : usage->amounts[UNIT_NODE]);
    usage->energy_rejected = !believable && watts != 0 && !isnan(watts);
}
