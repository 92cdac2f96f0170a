// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/apportion.h"

#include <math.h>

#include "reporter/usage/job_use.h"
#include "reporter/usage/sharing.h"

// A script whose processes keep this part of a CPU busy between its steps runs programs of its own.
#define ACTIVE_SCRIPT 0.25

// Rounding must not leave a row of time outside steps where there is none.
#define LEAST_SECONDS 1e-6

struct plan {
    const struct job *job;
    const struct apportion_rules *rules;
    struct usage_sink sink;
    struct period period; // what is asked for, and the source covers
    struct period life;
    struct claim *claims;
    size_t claim_count;
    struct period granted;   // the window for which the claims hold their grants
    double idle[HELD_UNITS]; // what they leave in it, suspended time included

    // Slurm keeps how long a job and each step were suspended, but not when.
    double step_scale[HELD_UNITS];   // under 1 if the steps' rows lack a suspension of the job's
    double idle_running[HELD_UNITS]; // the part of the idle time that was not suspended
    double spare[HELD_UNITS];        // for each second: what the job ran and its steps did not

    double rest_watts; // of a node, where no step has a reading
    struct ledger_plan ledgers;
};

static double length(struct period period)
{
    return (double)MAX(period.end - period.start, 0);
}

static struct period overlap(struct period a, struct period b)
{
    return (struct period){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static double running_part(const struct plan *plan, const struct job *row)
{
    double seconds = length(job_row_life(row, plan->rules->now));
    double suspended = suspended_seconds(&row->allocation, plan->rules->now);
    return seconds > 0 ? MAX(1 - suspended / seconds, 0) : 1;
}

// What the job had in a window. While it is suspended it keeps only its GPUs, as sreport has it.
static double job_amount(const struct plan *plan, struct period window, enum unit unit)
{
    double amount = 0;
    for (const struct job *row = plan->job; row; row = row->before)
        amount += row_capacity(row, unit) * (unit == UNIT_GPU ? 1 : running_part(plan, row)) *
                  length(overlap(job_row_life(row, plan->rules->now), window));
    return amount;
}

static void grant(struct plan *plan, struct period window)
{
    window = overlap(window, plan->life);
    if (window.start == plan->granted.start && window.end == plan->granted.end)
        return;
    plan->granted = window;
    memset(plan->idle, 0, sizeof plan->idle);
    for (size_t i = 0; i < plan->claim_count; i++)
        memset(plan->claims[i].granted, 0, sizeof plan->claims[i].granted);

    for (const struct job *row = plan->job; row; row = row->before) {
        struct period part = overlap(job_row_life(row, plan->rules->now), window);
        if (length(part) > 0)
            sharing_grant(row, part, plan->claims, plan->claim_count);
        for (enum unit unit = 0; unit < HELD_UNITS; unit++)
            plan->idle[unit] += row_capacity(row, unit) * length(part);
    }
    for (enum unit unit = 0; unit < HELD_UNITS; unit++) {
        for (size_t i = 0; i < plan->claim_count; i++) {
            double *granted = &plan->claims[i].granted[unit];
            *granted = isnan(row_capacity(plan->job, unit)) ? NAN : *granted;
            plan->idle[unit] -= *granted;
        }
        if (plan->idle[unit] < LEAST_SECONDS)
            plan->idle[unit] = 0;
    }
}

static double amount_of(const struct plan *plan, const struct claim *claim, enum unit unit)
{
    return claim->granted[unit] * claim->running * plan->step_scale[unit];
}

static void place_suspension(struct plan *plan)
{
    for (enum unit unit = 0; unit < HELD_UNITS; unit++) {
        double whole = job_amount(plan, plan->life, unit);
        double used = 0;
        for (size_t i = 0; i < plan->claim_count; i++)
            used += plan->claims[i].granted[unit] * plan->claims[i].running;
        double rest = whole - used < LEAST_SECONDS ? 0 : whole - used;
        plan->step_scale[unit] = used > whole + LEAST_SECONDS ? whole / used : 1;
        plan->idle_running[unit] = plan->idle[unit] > 0 ? rest / plan->idle[unit] : 0;
        plan->spare[unit] = plan->idle[unit] > 0 || rest == 0 ? 0 : rest / length(plan->life);
    }
}

static bool is_believable(const struct plan *plan, double watts)
{
    return watts > 0 && !(watts > plan->job->shape.max_watts) && isfinite(watts);
}

// Slurm's reading is of whole nodes, and goes on while the job is suspended.
static double step_watts(const struct plan *plan, const struct claim *claim)
{
    const struct allocation *own = &claim->step->allocation;
    if (claim->is_script) // its reading holds those of its steps
        return NAN;
    double watts = own->joules / (length(claim->when) * own->nodes);
    double lent = claim->lender ? claim->lender->allocation.joules / length(plan->life) : NAN;
    return is_believable(plan, watts) && is_believable(plan, lent)
               ? (watts * own->nodes + lent) / claim->nodes
               : watts;
}

// Without an extern step, Slurm's figure for a job is the sum of its steps', the script's included,
// which counts some nodes twice and others not at all.
static double job_watts(const struct plan *plan)
{
    const struct job *job = plan->job;
    const struct job_step *external = job_find_step(job, STEP_EXTERN);
    const struct job_step *script = job_script(job);
    double sum = 0;
    for (size_t i = 0; i < job->step_count; i++)
        sum += fmax(job->steps[i].allocation.joules, 0);

    double joules = job->allocation.joules;
    if (external && !isnan(external->allocation.joules))
        joules = external->allocation.joules;
    else if (script && job->allocation.nodes == 1 && !isnan(script->allocation.joules))
        joules = script->allocation.joules;
    else if (fabs(joules - sum) <= 1e-3 * sum)
        joules = NAN;
    return job->before ? NAN : joules / (length(plan->life) * job->allocation.nodes);
}

// The job's energy that its steps do not account for goes to the time that has no reading.
static void find_rest_watts(struct plan *plan)
{
    double watts = job_watts(plan);
    plan->rest_watts = NAN;
    if (!is_believable(plan, watts))
        return;
    double seconds = job_amount(plan, plan->life, UNIT_NODE);
    double joules = watts * seconds;
    for (size_t i = 0; i < plan->claim_count; i++) {
        const struct claim *claim = &plan->claims[i];
        double own_seconds = amount_of(plan, claim, UNIT_NODE);
        watts = step_watts(plan, claim);
        double own =
            is_believable(plan, watts) ? watts * own_seconds : claim->step->measured.joules;
        if (!isnan(own)) {
            joules -= own;
            seconds -= own_seconds;
        }
    }
    if (seconds > LEAST_SECONDS && is_believable(plan, joules / seconds))
        plan->rest_watts = joules / seconds;
}

static struct usage row_of(const struct plan *plan, const struct allocation *allocation,
                           enum usage_kind kind)
{
    const struct job *job = plan->job;
    return (struct usage){
        .kind = kind,
        .job_number = job->db_index,
        .job_id = job->id,
        .job_label = job->label,
        .component = NO_COMPONENT,
        .name = allocation->name,
        .user = job->user,
        .account = job->account,
        .partition = job->partition,
        .qos = job->qos,
        .cluster = job->cluster,
        .job_nodes = job->allocation.nodes,
        .state = job->allocation.state,
        .cpu_frequency = allocation->cpu_frequency,
        .nodes = allocation->nodes,
        .tasks = NAN,
        .cores = allocation->cpus,
        .gpus = allocation->gpus,
        .whole_nodes = !(row_capacity(job, UNIT_NODE) < job->allocation.nodes),
        .joules = NAN,
        .node_watts = NAN,
        .lost_share = NAN,
    };
}

// `part` is how much of what was measured the row stands for.
static void add_measurements(struct usage *row, const struct plan *plan,
                             const struct measured *measured, double slurm_watts, double part)
{
    const struct node_shape *shape = &plan->job->shape;
    row->executable = measured->executable;
    row->programs = measured->programs;
    row->lost_share = measured->lost_share;
    row->pooled = measured->pooled;
    if (isnan(measured->joules)) {
        usage_set_node_energy(row, slurm_watts, shape, plan->rules->unit);
    } else if (measured->node_watts > shape->max_watts) {
        row->energy_rejected = true;
    } else {
        row->joules = measured->joules * part;
        row->node_watts = measured->node_watts;
        row->simulated = measured->simulated;
    }
}

static struct usage row_of_claim(const struct plan *plan, const struct claim *claim,
                                 struct period window)
{
    const struct job_step *step = claim->step;
    struct usage row = row_of(plan, &step->allocation, USAGE_STEP);
    double seconds = length(overlap(claim->when, window));
    row.name = claim->is_script ? NO_SRUN : step_program(step, step->measured.executable);
    row.state = step_state(plan->job, step);
    row.step_id = step->id;
    row.component = step->component;
    row.tasks = claim->is_launcher ? NAN : step->tasks;
    row.nodes = claim->nodes;
    row.cores = claim->cpus;
    row.gpus = claim->gpus;
    row.whole_nodes &= !(row.nodes == 1 && claim->granted[UNIT_NODE] < seconds - LEAST_SECONDS);
    row.seconds = seconds * claim->running;
    for (enum unit unit = 0; unit < HELD_UNITS; unit++)
        row.amounts[unit] = amount_of(plan, claim, unit);

    double watts = step_watts(plan, claim);
    add_measurements(&row, plan, &step->measured, isnan(watts) ? plan->rest_watts : watts,
                     length(claim->when) > 0 ? seconds / length(claim->when) : 1);
    return row;
}

// What the job was billed in a window, for each of its core-seconds.
static double billing_rate(const struct plan *plan, struct period window)
{
    double billed = 0;
    for (const struct job *row = plan->job; row; row = row->before)
        billed += row->billing * running_part(plan, row) *
                  length(overlap(job_row_life(row, plan->rules->now), window));
    double core_seconds = job_amount(plan, window, UNIT_CORE);
    return core_seconds == 0 ? 0 : billed / core_seconds;
}

// The row's ledger is its part of `whole`, which is taken to be even over time.
static void emit(const struct plan *plan, struct usage *row, struct period window,
                 struct ledger whole)
{
    struct ledger ledger = {0};
    if (ledger_total(&whole) > 0)
        ledger_add(&ledger, &whole, fmax(row->amounts[UNIT_CORE], 0) / ledger_total(&whole));
    else
        ledger.seconds[CLASS_UNKNOWN] = fmax(row->amounts[UNIT_CORE], 0);
    row->ledger = &ledger;
    struct time_text month;
    if (plan->rules->by_month) {
        month = time_text(window.start, "%Y-%m");
        row->month = month.text;
    }
    struct time_text week;
    if (plan->rules->by_week) {
        week = time_text(window.start, "%G-W%V");
        row->week = week.text;
    }
    if (plan->rules->unit == UNIT_BILLING)
        row->amounts[UNIT_BILLING] = row->amounts[UNIT_CORE] * billing_rate(plan, window);
    plan->sink.take(plan->sink.context, row);
    row->month = row->week = NULL;
    row->ledger = NULL;
}

static struct ledger ledger_outside(const struct plan *plan, bool with_script)
{
    struct ledger ledger = plan->ledgers.vacant;
    ledger_add(&ledger, &plan->ledgers.script, with_script);
    return ledger;
}

// NULL if it only starts steps.
static const char *programs_between_steps(const struct plan *plan)
{
    const struct job_step *script = job_script(plan->job);
    const struct ledger *ledger = &plan->ledgers.script;
    double active = ledger_sum(ledger, CLASS_WORKING, CLASS_IO);
    return script && active > 1 &&
                   active * script->allocation.cpus > ACTIVE_SCRIPT * ledger_total(ledger)
               ? script->measured.programs
               : NULL;
}

static void emit_outside(const struct plan *plan, struct usage *row, struct period window,
                         struct ledger whole)
{
    row->kind = USAGE_OUTSIDE;
    row->name = row->executable = NULL;
    row->counted = false;
    row->programs = ledger_useful(&whole) > 0 ? programs_between_steps(plan) : NULL;
    row->step_id = STEP_BATCH;
    if (!row->programs) {
        row->nodes = plan->job->allocation.nodes;
        row->cores = plan->job->allocation.cpus;
        row->gpus = plan->job->allocation.gpus;
    }
    row->seconds = row->amounts[UNIT_NODE] / row_capacity(plan->job, UNIT_NODE);
    bool any = false;
    for (enum unit unit = 0; unit < HELD_UNITS; unit++)
        any |= row->amounts[unit] > LEAST_SECONDS;
    if (any)
        emit(plan, row, window, whole);
}

// Something of no length belongs to the window that holds its start.
static bool appears_in(struct period when, struct period window)
{
    return when.start < window.end && (when.end > window.start || when.start >= window.start);
}

static bool first_appears_in(const struct plan *plan, struct period when, struct period window)
{
    return MAX(when.start, plan->period.start) >= window.start;
}

static void emit_steps(struct plan *plan, struct period window)
{
    grant(plan, window);
    for (size_t i = 0; i < plan->claim_count; i++) {
        const struct claim *claim = &plan->claims[i];
        if (!appears_in(claim->when, window))
            continue;
        struct usage row = row_of_claim(plan, claim, window);
        row.counted = first_appears_in(plan, claim->when, window);
        // A script that ran no MPI program of its own only tells the energy between its steps.
        (claim->is_script && isnan(row.lost_share) ? emit_outside : emit)(
            plan, &row, window,
            claim->is_script ? plan->ledgers.script : ledger_of_step(&plan->ledgers, claim));
    }

    struct usage row = row_of(plan, &plan->job->allocation, USAGE_OUTSIDE);
    for (enum unit unit = 0; unit < HELD_UNITS; unit++)
        row.amounts[unit] =
            plan->idle[unit] * plan->idle_running[unit] + plan->spare[unit] * length(plan->granted);
    add_measurements(&row, plan, &nothing_measured, plan->rest_watts, 1);
    emit_outside(plan, &row, window,
                 ledger_outside(plan, !plan->claims[plan->claim_count - 1].is_script));
}

static struct usage row_of_whole_job(const struct plan *plan, struct period window)
{
    const struct job *job = plan->job;
    const struct job_step *script = job_script(job);
    struct usage row =
        row_of(plan, &job->allocation, job_has_steps(job) ? USAGE_SCRIPT : USAGE_JOB);
    row.counted = first_appears_in(plan, plan->life, window);
    row.step_id = script ? script->id : STEP_BATCH;
    if (row.kind == USAGE_SCRIPT)
        row.name = NO_SRUN;
    row.seconds = length(overlap(plan->life, window)) * running_part(plan, job);
    for (enum unit unit = 0; unit < HELD_UNITS; unit++)
        row.amounts[unit] = job_amount(plan, window, unit);

    // A script's figures cover just the first node.
    bool script_is_all = script && job->allocation.nodes == 1 && !job->before;
    double seconds = length(plan->life);
    add_measurements(&row, plan, script_is_all ? &script->measured : &nothing_measured,
                     job_watts(plan),
                     seconds > 0 ? length(overlap(plan->life, window)) / seconds : 1);
    row.programs = script ? script->measured.programs : NULL;
    return row;
}

static void plan_start(struct plan *plan, bool with_script)
{
    plan->life = job_life(plan->job, plan->rules->now);
    plan->claims = claims_make(plan->job, plan->rules->now, with_script, &plan->claim_count);
    if (plan->claim_count == 0)
        return;
    grant(plan, plan->life);
    place_suspension(plan);
    find_rest_watts(plan);
}

static bool has_run(const struct job *job)
{
    return job->allocation.start != 0 && job->allocation.nodes != 0;
}

static double running_seconds(const struct plan *plan)
{
    double seconds = 0;
    for (const struct job *row = plan->job; row; row = row->before)
        seconds += length(job_row_life(row, plan->rules->now)) * running_part(plan, row);
    return seconds;
}

static void plan_ledgers(struct plan *plan)
{
    for (struct claim *claim = plan->claims; claim < plan->claims + plan->claim_count; claim++)
        claim->core_seconds = fmax(amount_of(plan, claim, UNIT_CORE), 0);
    plan->ledgers =
        ledger_plan_make(plan->job, plan->claims, plan->claim_count,
                         fmax(job_amount(plan, plan->life, UNIT_CORE), 0), running_seconds(plan));
}

// `use` may be NULL.
static void divide(const struct job *job, const struct apportion_rules *rules,
                   struct usage_sink sink, struct job_use *use)
{
    struct plan plan = {job, rules, sink, .period = job_covered(job, rules->period)};
    const struct job_step *script = job_script(job);
    bool ran_mpi = script && !isnan(script->measured.lost_share);
    plan_start(&plan, ran_mpi || (script && !isnan(script->measured.joules)));
    plan_ledgers(&plan);
    bool is_whole = plan.claim_count == 0 ||
                    (plan.claims[0].is_script && (!ran_mpi || job->allocation.nodes == 1));

    // The last window may hold only steps of no length, at the very end of the job.
    for (int64_t start = MAX(plan.life.start, plan.period.start);
         start <= plan.life.end && start < plan.period.end;) {
        struct period window = {start, plan.period.end};
        if (rules->by_month)
            window.end = MIN(window.end, month_around(start).end);
        if (rules->by_week)
            window.end = MIN(window.end, week_end(start));
        if (!is_whole) {
            emit_steps(&plan, window);
        } else if (appears_in(plan.life, window)) {
            struct usage row = row_of_whole_job(&plan, window);
            emit(&plan, &row, window, ledger_outside(&plan, true));
        }
        start = window.end;
    }
    if (use) {
        use->elapsed_seconds = running_seconds(&plan);
        job_use_describe(use, job, &plan.ledgers, plan.claims, plan.claim_count);
    }
    g_free(plan.claims);
}

void apportion(const struct job *job, const struct apportion_rules *rules, struct usage_sink sink)
{
    if (has_run(job))
        divide(job, rules, sink, NULL);
}

static void add_to_use(void *context, struct usage *usage)
{
    struct job_use *use = context;
    ledger_add(&use->ledger, usage->ledger, 1);
    use->joules += usage->amounts[UNIT_NODE] > 0 ? usage->joules : fmax(usage->joules, 0);
    use->simulated |= usage->simulated;
}

struct job_use apportion_whole(const struct job *job, int64_t now)
{
    struct job_use use = {0};
    struct job whole = *job;
    whole.covered = (struct period){0};
    if (has_run(job))
        divide(&whole, &(struct apportion_rules){PERIOD_ALL, .now = now},
               (struct usage_sink){add_to_use, &use}, &use);
    else
        use.peak_memory_bytes = NAN;
    return use;
}

static void charge_steps(const struct job *job, int64_t now)
{
    struct plan plan = {job, .rules = &(struct apportion_rules){PERIOD_ALL, .now = now}};
    plan_start(&plan, true);
    for (size_t i = 0; i < plan.claim_count; i++) {
        const struct claim *claim = &plan.claims[i];
        bool is_whole = plan.claims[0].is_script && !(claim->step->measured.seconds > 0);
        struct usage row =
            is_whole ? row_of_whole_job(&plan, PERIOD_ALL) : row_of_claim(&plan, claim, PERIOD_ALL);
        // Where the size of the nodes is unknown, so is whether other jobs ran on them.
        bool alone = row.amounts[UNIT_NODE] > row.nodes * row.seconds - LEAST_SECONDS &&
                     job->allocation.cpus >= job->allocation.nodes * job->shape.cores;
        ((struct job_step *)claim->step)->charge = (struct charge){
            .known = true,
            .cpus = row.cores,
            .nodes = row.nodes,
            .node_seconds = row.amounts[UNIT_NODE],
            .seconds = row.seconds,
            .start = claim->when.start,
            .state = row.state,
            .joules = row.joules,
            .node_watts = row.node_watts,
            .estimated = !alone || isnan(step_watts(&plan, claim)),
        };
    }
    g_free(plan.claims);
}

void jobs_charge(struct job *jobs, size_t count, int64_t now)
{
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && job_follows(&jobs[i + 1], &jobs[i]))
            jobs[i + 1].before = &jobs[i];
        else if (has_run(&jobs[i]))
            charge_steps(&jobs[i], now);
    }
}
