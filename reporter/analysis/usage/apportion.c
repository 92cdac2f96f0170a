// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/usage/apportion.h"

#include <math.h>
#include <stdlib.h>

#include "schema/order.h"

// Rounding must not leave a row of time outside steps where there is none.
#define LEAST_SECONDS 1e-6

struct claim {
    const struct job_step *step;
    struct period when;
    double running; // the part of that time in which it was not suspended
    double wanted[UNIT_COUNT];
    double granted[UNIT_COUNT]; // unit-seconds within the window, suspended time included
};

struct change {
    int64_t time;
    struct claim *claim;
    int direction;
};

struct plan {
    const struct job *job;
    const struct apportion_rules *rules;
    struct usage_sink sink;
    struct period when;
    double running;
    double capacity[UNIT_COUNT];
    double idle_running[UNIT_COUNT]; // the part of the time outside steps that was not suspended
    struct claim *claims;
    struct change *changes; // two for each claim, in order of time
    size_t claim_count;
};

static double length(struct period period)
{
    return (double)MAX(period.end - period.start, 0);
}

static struct period overlap(struct period a, struct period b)
{
    return (struct period){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static double running_part(struct period when, double suspended_seconds)
{
    return suspended_seconds > 0 && length(when) > 0 ? MAX(1 - suspended_seconds / length(when), 0)
                                                     : 1;
}

// Only what has one node can have part of a node.
static double nodes_worth(const struct allocation *allocation, double cpus_per_node)
{
    double part = allocation->cpus / cpus_per_node;
    return allocation->nodes == 1 && part > 0 && part < 1 ? part : allocation->nodes;
}

static struct claim claim_of(const struct plan *plan, const struct job_step *step)
{
    const struct allocation *whole = &plan->job->allocation;
    const struct allocation *own = &step->allocation;
    struct period when = {own->start, own->end ? MAX(own->end, own->start) : plan->when.end};
    struct claim claim = {.step = step, .running = running_part(when, own->suspended_seconds)};
    claim.when.start = CLAMP(when.start, plan->when.start, plan->when.end);
    claim.when.end = CLAMP(when.end, claim.when.start, plan->when.end);

    double wanted[UNIT_COUNT] = {nodes_worth(own, whole->cpus / plan->capacity[UNIT_NODE]),
                                 own->cpus, own->gpus};
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double by_nodes = plan->capacity[unit] * own->nodes / whole->nodes;
        claim.wanted[unit] = isnan(wanted[unit]) ? by_nodes : wanted[unit];
    }
    return claim;
}

static int by_time(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    return ORDER(a->time, b->time);
}

// Grants the claims within a window, and gives what is left of the allocation.
static void sweep(struct plan *plan, struct period window, double idle[UNIT_COUNT])
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double capacity = plan->capacity[unit];
        double demand = 0;
        double served_seconds = 0; // what a claim of one unit has had so far
        int64_t time = window.start;
        idle[unit] = capacity * length(window);
        for (size_t i = 0; i < plan->claim_count; i++)
            plan->claims[i].granted[unit] = 0;

        for (size_t i = 0; i < 2 * plan->claim_count; i++) {
            const struct change *change = &plan->changes[i];
            int64_t next = CLAMP(change->time, window.start, window.end);
            served_seconds += (double)(next - time) * (demand > capacity ? capacity / demand : 1);
            time = next;
            double wanted = change->direction * change->claim->wanted[unit];
            demand += wanted;
            change->claim->granted[unit] -= wanted * served_seconds;
        }
        for (size_t i = 0; i < plan->claim_count; i++)
            idle[unit] -= plan->claims[i].granted[unit];
        if (idle[unit] < LEAST_SECONDS)
            idle[unit] = 0;
    }
}

// Slurm keeps how long a job and each step were suspended, but not when.
static void place_suspension(struct plan *plan)
{
    double idle[UNIT_COUNT];
    sweep(plan, plan->when, idle);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double rest = plan->capacity[unit] * length(plan->when) * plan->running;
        for (size_t i = 0; i < plan->claim_count; i++)
            rest -= plan->claims[i].granted[unit] * plan->claims[i].running;
        plan->idle_running[unit] = rest > LEAST_SECONDS && idle[unit] > 0 ? rest / idle[unit] : 0;
    }
}

static struct usage row_of(const struct plan *plan, const struct allocation *allocation,
                           enum usage_kind kind)
{
    const struct job *job = plan->job;
    return (struct usage){
        .kind = kind,
        .job_number = job->db_index,
        .job_id = job->id,
        .component = NO_COMPONENT,
        .name = allocation->name,
        .user = job->user,
        .account = job->account,
        .partition = job->partition,
        .qos = job->qos,
        .state = allocation->state,
        .cpu_frequency = allocation->cpu_frequency,
        .nodes = allocation->nodes,
        .tasks = NAN,
        .cores = allocation->cpus,
        .gpus = allocation->gpus,
        .whole_nodes = !(plan->capacity[UNIT_NODE] < allocation->nodes),
        .joules = NAN,
        .node_watts = NAN,
        .lost_share = NAN,
    };
}

static void add_measurements(struct usage *row, const struct plan *plan,
                             const struct measured *measured, double slurm_joules,
                             double whole_seconds)
{
    const struct node_shape *shape = &plan->job->shape;
    row->executable = measured->executable;
    row->lost_share = measured->lost_share;
    if (isnan(measured->joules)) {
        usage_set_node_energy(row, slurm_joules, whole_seconds, shape, plan->rules->unit);
    } else if (measured->node_watts > shape->max_watts) {
        row->energy_rejected = true;
    } else {
        row->joules = measured->joules * (whole_seconds > 0 ? row->seconds / whole_seconds : 1);
        row->node_watts = measured->node_watts;
        row->simulated = measured->simulated;
    }
}

static void emit(struct plan *plan, struct usage *row, struct period window)
{
    struct time_text month;
    if (plan->rules->by_month) {
        month = time_text(window.start, "%Y-%m");
        row->month = month.text;
    }
    plan->sink.take(plan->sink.context, row);
    row->month = NULL;
}

// Something of no length belongs to the window that holds its start.
static bool appears_in(struct period when, struct period window)
{
    return when.start < window.end && (when.end > window.start || when.start >= window.start);
}

static bool first_appears_in(const struct plan *plan, struct period when, struct period window)
{
    return MAX(when.start, plan->rules->period.start) >= window.start;
}

static void emit_steps(struct plan *plan, struct period window)
{
    double idle[UNIT_COUNT];
    sweep(plan, overlap(window, plan->when), idle);
    for (size_t i = 0; i < plan->claim_count; i++) {
        const struct claim *claim = &plan->claims[i];
        const struct job_step *step = claim->step;
        if (!appears_in(claim->when, window))
            continue;
        struct usage row = row_of(plan, &step->allocation, USAGE_STEP);
        row.counted = first_appears_in(plan, claim->when, window);
        row.step_id = step->id;
        row.component = step->component;
        row.tasks = step->tasks;
        row.cores = claim->wanted[UNIT_CORE];
        row.gpus = claim->wanted[UNIT_GPU];
        row.whole_nodes = !(claim->wanted[UNIT_NODE] < row.nodes);
        row.seconds = length(overlap(claim->when, window)) * claim->running;
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            row.amounts[unit] = claim->granted[unit] * claim->running;
        add_measurements(&row, plan, &step->measured, step->allocation.joules,
                         length(claim->when) * claim->running);
        emit(plan, &row, window);
    }

    struct usage row = row_of(plan, &plan->job->allocation, USAGE_OUTSIDE);
    row.name = NULL;
    bool any = false;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        row.amounts[unit] = idle[unit] * plan->idle_running[unit];
        any |= row.amounts[unit] > 0;
    }
    row.seconds = row.amounts[UNIT_NODE] / plan->capacity[UNIT_NODE];
    if (any)
        emit(plan, &row, window);
}

static void emit_whole_job(struct plan *plan, struct period window)
{
    const struct job *job = plan->job;
    const struct job_step *script = job_find_step(job, STEP_BATCH);
    const struct job_step *external = job_find_step(job, STEP_EXTERN);
    if (!script)
        script = job_find_step(job, STEP_INTERACTIVE);

    struct usage row =
        row_of(plan, &job->allocation, job->steps_unlisted ? USAGE_JOB : USAGE_SCRIPT);
    row.counted = first_appears_in(plan, plan->when, window);
    row.step_id = STEP_BATCH;
    if (row.kind == USAGE_SCRIPT)
        row.name = NO_SRUN;
    row.seconds = length(overlap(plan->when, window)) * plan->running;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        row.amounts[unit] = plan->capacity[unit] * row.seconds;

    // A script's figures, and a job's that are only their sum, cover just the first node.
    bool script_is_all = script && job->allocation.nodes == 1;
    double joules = script_is_all ? script->allocation.joules : NAN;
    if (external)
        joules = external->allocation.joules;
    else if (!script)
        joules = job->allocation.joules;
    add_measurements(&row, plan, script_is_all ? &script->measured : &nothing_measured, joules,
                     length(plan->when) * plan->running);
    emit(plan, &row, window);
}

static void make_claims(struct plan *plan)
{
    const struct job *job = plan->job;
    plan->claims = g_new(struct claim, job->step_count);
    plan->changes = g_new(struct change, 2 * job->step_count);
    for (size_t i = 0; i < job->step_count; i++) {
        const struct job_step *step = &job->steps[i];
        if (step->id < 0 || step->allocation.start == 0 || step->allocation.nodes == 0 ||
            g_strcmp0(step->allocation.name, TOP_STEP_NAME) == 0)
            continue;
        struct claim *claim = &plan->claims[plan->claim_count];
        *claim = claim_of(plan, step);
        plan->changes[2 * plan->claim_count] = (struct change){claim->when.start, claim, 1};
        plan->changes[2 * plan->claim_count + 1] = (struct change){claim->when.end, claim, -1};
        plan->claim_count++;
    }
    if (plan->claim_count > 1)
        qsort(plan->changes, 2 * plan->claim_count, sizeof *plan->changes, by_time);
}

void apportion(const struct job *job, const struct apportion_rules *rules, struct usage_sink sink)
{
    const struct allocation *whole = &job->allocation;
    struct period when = {whole->start, MAX(whole->end ? whole->end : rules->now, whole->start)};
    if (whole->start == 0 || whole->nodes == 0)
        return;

    struct plan plan = {
        .job = job,
        .rules = rules,
        .sink = sink,
        .when = when,
        .running = running_part(when, whole->suspended_seconds),
        .capacity = {nodes_worth(whole, job->shape.cores), whole->cpus, whole->gpus},
        .idle_running = {1, 1, 1},
    };
    make_claims(&plan);
    if (plan.running < 1)
        place_suspension(&plan);

    // The last window may hold only steps of no length, at the very end of the job.
    for (int64_t start = MAX(when.start, rules->period.start);
         start <= when.end && start < rules->period.end;) {
        struct period window = {start, rules->period.end};
        if (rules->by_month)
            window.end = MIN(window.end, month_around(start).end);
        if (plan.claim_count > 0)
            emit_steps(&plan, window);
        else if (appears_in(when, window))
            emit_whole_job(&plan, window);
        start = window.end;
    }
    g_free(plan.claims);
    g_free(plan.changes);
}
