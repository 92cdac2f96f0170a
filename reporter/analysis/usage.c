// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/usage.h"

#include <math.h>

void usage_set_node_energy(struct usage *usage, double joules, double whole_seconds,
                           double most_watts)
{
    double watts = joules / (whole_seconds * usage->nodes);
    bool believable = watts > 0 && watts <= most_watts;
    usage->node_watts = believable ? watts : NAN;
    usage->joules = usage->node_watts * usage->amounts[UNIT_NODE];
    usage->energy_rejected = !believable && joules != 0 && !isnan(joules) && whole_seconds > 0;
}
