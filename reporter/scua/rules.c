// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/scua/rules.h"

#define SCUA_MOST_JOULES 1e16

static bool work_out_as_scua(struct scua_row *row, const struct scua_rules *rules)
{
    struct usage *usage = &row->usage;
    double cores = rules->shape.cores;
    usage->executable = NULL;
    usage->joules = row->joules > SCUA_MOST_JOULES ? NAN : row->joules;
    usage->node_watts = usage->joules / (usage->seconds * usage->nodes);
    if (usage->kind == USAGE_OUTSIDE || scua_is_missing(usage->name) ||
        (rules->drop_missing &&
         (row->incomplete || isnan(usage->tasks) || isnan(usage->node_watts))))
        return false;

    usage->cores = usage->tasks / usage->nodes > cores ? usage->nodes * cores : usage->tasks;
    usage->whole_nodes = usage->cores >= cores;
    double count = (double[]){usage->nodes, usage->cores, usage->gpus}[rules->unit];
    if (!rules->shared_nodes && usage->cores < cores) {
        usage->joules *= usage->cores / cores;
        usage->node_watts *= usage->cores / cores;
        if (rules->unit != UNIT_GPU)
            count = usage->cores / cores;
    }
    if (!rules->shared_nodes && rules->unit == UNIT_GPU && usage->gpus < rules->shape.gpus)
        count = usage->gpus / rules->shape.gpus;

    double amount = count * usage->seconds;
    usage->amounts[rules->unit] = amount < 0 ? 0 : amount;
    if (isinf(usage->node_watts) || usage->node_watts > rules->shape.max_watts)
        usage->node_watts = NAN;
    return true;
}

bool scua_rules_apply(const struct scua_rules *rules, struct scua_row *row)
{
    if (rules->as_scua)
        return work_out_as_scua(row, rules);
    scua_row_work_out(row, &rules->shape, rules->unit, rules->shared_nodes);
    return !rules->drop_missing || !isnan(row->usage.joules);
}

static bool make_row(const struct job *job, const struct allocation *allocation,
                     struct period period, struct scua_row *row)
{
    *row = (struct scua_row){
        .usage =
            {
                .counted = true,
                .job_number = job->db_index,
                .job_id = job->id,
                .name = allocation->name,
                .user = job->user,
                .account = job->account,
                .state = allocation->state,
                .cpu_frequency = allocation->cpu_frequency ? allocation->cpu_frequency : "Unknown",
                .nodes = allocation->nodes,
                .gpus = allocation->gpus,
                .seconds = (double)(allocation->end - allocation->start) -
                           suspended_seconds(allocation, 0),
                .lost_share = NAN,
            },
        .joules = allocation->joules,
    };
    return allocation->start != 0 && allocation->end != 0 && allocation->nodes > 0 &&
           allocation->start < period.end && allocation->end >= period.start &&
           !text_is(allocation->state, "REQUEUED");
}

void scua_rows_of_job(const struct job *job, struct period period,
                      void (*take)(void *, struct scua_row *), void *context)
{
    struct scua_row row;
    bool any_step = false;
    for (const struct job_step *step = job->steps; step < job->steps + job->step_count; step++) {
        any_step |= step->id >= 0;
        if (step->id < 0 || !make_row(job, &step->allocation, period, &row))
            continue;
        row.usage.step_id = step->id;
        row.usage.tasks = step->tasks;
        take(context, &row);
    }
    if (!any_step && make_row(job, &job->allocation, period, &row)) {
        row.usage.name = NO_SRUN;
        row.usage.tasks = job->allocation.cpus;
        row.incomplete = true; // it has no RSS
        take(context, &row);
    }
}
