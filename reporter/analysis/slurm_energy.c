// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/slurm_energy.h"

#include <math.h>

#define MOST_WATTS 20000

static bool is_work(const struct job_step *step)
{
    return step->id >= 0 && step->allocation.start != 0 &&
           g_strcmp0(step->allocation.name, TOP_STEP_NAME) != 0;
}

static double seconds_together(const struct allocation *ended, const struct allocation *other)
{
    int64_t end = other->end ? MIN(ended->end, other->end) : ended->end;
    return (double)(end - MAX(ended->start, other->start));
}

// Among its job's steps; NaN if the rows cannot tell. Steps on the same nodes share by their CPUs.
static double share_in_job(const struct job *job, const struct job_step *step)
{
    const struct allocation *own = &step->allocation;
    double other_cpus = 0; // on average over the step
    for (const struct job_step *other = job->steps; other < job->steps + job->step_count; other++) {
        bool listed = step->node_list && other->node_list;
        bool same_nodes = listed && strcmp(step->node_list, other->node_list) == 0;
        bool apart = listed && !same_nodes && own->nodes == 1 && other->allocation.nodes == 1;
        if (!is_work(other) || other == step || apart)
            continue;
        if (step->id < 0) // a script's figure holds those of its steps
            return NAN;
        double seconds = seconds_together(own, &other->allocation);
        if (seconds > 0 && !same_nodes)
            return NAN;
        if (seconds > 0)
            other_cpus += other->allocation.cpus * seconds / (double)(own->end - own->start);
    }
    return other_cpus == 0 ? 1 : own->cpus / (own->cpus + other_cpus);
}

void slurm_energy_fill(struct summary *summary, const struct job *job, const struct job_step *step)
{
    const struct allocation *own = &step->allocation;
    double seconds =
        summary->elapsed_seconds > 0 ? summary->elapsed_seconds : (double)(own->end - own->start);
    double watts = own->joules / (seconds * own->nodes);
    if (own->end == 0 || !(watts > 0) ||
        watts > (job->shape.max_watts > 0 ? job->shape.max_watts : MOST_WATTS))
        return;

    double of_nodes = job->allocation.cpus / (job->allocation.nodes * job->shape.cores);
    double share = share_in_job(job, step) * (of_nodes > 0 && of_nodes < 1 ? of_nodes : 1);
    summary->energy_source = "slurm";
    summary->energy_coverage = NAN;
    summary->mean_node_watts = watts;
    summary->energy_joules = own->joules * share;
    // Where the size of the nodes is unknown, so is whether other jobs ran on them.
    summary->energy_estimated = !isnan(share) && (share < 1 || isnan(of_nodes));
}
