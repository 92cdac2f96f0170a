// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/usage.h"

#include <math.h>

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
