// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/slurm_energy.h"

#include <math.h>

void slurm_energy_fill(struct summary *summary, const struct job *job, const struct job_step *step)
{
    (void)job;
    if (!step->charge.known || isnan(step->charge.joules) || !isnan(step->measured.joules))
        return;
    summary->energy_source = "slurm";
    summary->energy_coverage = NAN;
    summary->mean_node_watts = step->charge.node_watts;
    summary->energy_joules = step->charge.joules;
    summary->energy_estimated = step->charge.estimated;
    summary->lost_energy_joules = summary->energy_joules * summary->lost_share;
}
