// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/job_use.h"

// A script that keeps more CPUs busy beside its steps may have a node to itself.
#define IDLE_SCRIPT_CPUS 0.1

// A step that did nothing anywhere would do no more on fewer nodes.
static double idle_nodes(const struct claim *claim)
{
    double nodes = claim->step->measured.idle_nodes;
    return nodes > 0 && nodes < claim->nodes ? nodes : 0;
}

static double nodes_of(const struct claim *claim)
{
    return claim->is_script ? 0 : claim->nodes - idle_nodes(claim);
}

static double gpus_of(const struct claim *claim)
{
    return claim->is_script ? 0 : fmax(claim->step->measured.gpus_used, 0);
}

static double one_step(const struct claim *claim)
{
    return !claim->is_script;
}

static bool has_work_over_ssh(const struct job_use *use, const struct job *job)
{
    const struct job_step *external = job_find_step(job, STEP_EXTERN);
    return external && external->allocation.cpu_seconds > IDLE_SCRIPT_CPUS * use->elapsed_seconds;
}

static double peak_nodes(const struct job_use *use, const struct job *job,
                         const struct ledger_plan *plan, const struct claim *claims, size_t count)
{
    double least_busy = IDLE_SCRIPT_CPUS * use->elapsed_seconds;
    if (!job_has_steps(job) || has_work_over_ssh(use, job))
        return job->allocation.nodes;
    double nodes = claims_peak(claims, count, nodes_of);
    bool script_apart =
        ledger_total(&plan->script) > 0 && !(plan->script_cpu_seconds < least_busy) &&
        ledger_total(&plan->script) * job->allocation.nodes > 0.9 * ledger_total(&use->ledger);
    return fmax(nodes + script_apart, 1);
}

static void find_tail(struct job_use *use, const struct job *job, const struct claim *claims,
                      size_t count)
{
    struct period tail = {0};
    for (const struct claim *claim = claims; claim < claims + use->steps; claim++)
        tail = (struct period){MAX(tail.start, claim->when.start), MAX(tail.end, claim->when.end)};
    if (claims_peak(claims, count, one_step) < 2)
        return;
    use->tail_seconds = (double)(tail.end - tail.start);
    use->tail_core_seconds = job->allocation.cpus * use->tail_seconds;
    for (const struct claim *claim = claims; claim < claims + use->steps; claim++)
        use->tail_core_seconds -= claim->cpus * (double)MAX(claim->when.end - tail.start, 0);
}

static void keep_worse(struct worst_step *worst, struct worst_step step, double wasted)
{
    step.wasted = wasted;
    *worst = wasted > worst->wasted ? step : *worst;
}

static void compare(struct job_use *use, struct worst_step step)
{
    const struct measured *measured = step.step ? &step.step->measured : &nothing_measured;
    double in_roles = ledger_role_seconds(&step.ledger, measured);
    double waits = ledger_waits(&step.ledger) - in_roles;
    use->role_seconds += in_roles;
    keep_worse(&use->most_waiting, step, waits);
    keep_worse(&use->most_idle, step, step.ledger.wasted - waits);
    keep_worse(&use->most_blocked, step,
               measured->blocked_seconds > 0 ? step.ledger.seconds[CLASS_IO] : 0);
    keep_worse(&use->most_crowded, step, measured->runnable_seconds - step.cpus * step.seconds);
    use->gpus.simulated |= measured->gpus_simulated > 0;
    use->node_memory_bytes = fmax(use->node_memory_bytes, measured->node_memory_bytes);
}

#define SUM(figure) \
    job_measured_sum(job, claims, count, use->elapsed_seconds, offsetof(struct measured, figure))

static void add_measured(struct job_use *use, const struct job *job, const struct claim *claims,
                         size_t count)
{
    const struct job_step *script = job_script(job);
    double gpus = job->before ? NAN : fmax(job->allocation.gpus, 0);
    use->read_bytes = SUM(read_bytes);
    use->written_bytes = SUM(written_bytes);
    use->node_memory_bytes += 0 * SUM(node_memory_bytes);
    use->peak_gpus = fmin(claims_peak(claims, count, gpus_of) +
                              (script ? fmax(script->measured.gpus_used, 0) : 0),
                          gpus);
    use->gpus.held = gpus * use->elapsed_seconds;
    use->gpus.used = use->peak_gpus * use->elapsed_seconds;
    double busy = has_work_over_ssh(use, job) ? NAN : SUM(gpu_busy_seconds);
    use->gpus.busy = gpus == 0 ? 0 : busy > use->gpus.held ? use->gpus.held : busy;
}

void job_use_describe(struct job_use *use, const struct job *job, const struct ledger_plan *plan,
                      const struct claim *claims, size_t count)
{
    const struct job_step *script = job_script(job);
    double script_cpus = script ? script->allocation.cpus : job->allocation.cpus;
    use->excuse = plan->excuse;
    use->vacant_weight = plan->vacant_weight;
    use->cpu_seconds = plan->script_cpu_seconds;
    use->node_memory_bytes = NAN;
    use->largest = script;
    double most_core_seconds = count > 0 ? ledger_useful(&plan->script) : 0;
    compare(use, (struct worst_step){script, plan->script, .cpus = script_cpus,
                                     .busy_cpus = plan->script_cpu_seconds / use->elapsed_seconds,
                                     .seconds = use->elapsed_seconds});
    for (const struct claim *claim = claims; claim < claims + count && !claim->is_script; claim++) {
        double cpu_seconds = step_cpu_seconds(plan, claim);
        use->steps++;
        use->has_idle_tasks |= idle_nodes(claim) > 0;
        use->largest = claim->core_seconds >= most_core_seconds ? claim->step : use->largest;
        most_core_seconds = fmax(most_core_seconds, claim->core_seconds);
        use->cpu_seconds += claim_seconds(claim) > 0 ? cpu_seconds : fmax(cpu_seconds, 0);
        compare(use,
                (struct worst_step){claim->step, ledger_of_step(plan, claim), .cpus = claim->cpus,
                                    .busy_cpus = cpu_seconds / claim_seconds(claim),
                                    .seconds = claim_seconds(claim)});
    }
    use->peak_memory_bytes = job_peak_memory(job, claims, count, use->elapsed_seconds);
    use->peak_nodes = peak_nodes(use, job, plan, claims, count);
    find_tail(use, job, claims, count);
    add_measured(use, job, claims, count);
}
