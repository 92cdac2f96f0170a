// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/job_use.h"

// A script that keeps more CPUs busy beside its steps may have a node to itself.
#define IDLE_SCRIPT_CPUS 0.1

static double nodes_of(const struct claim *claim)
{
    return claim->is_script ? 0 : claim->nodes;
}

static double one_step(const struct claim *claim)
{
    return !claim->is_script;
}

static double peak_nodes(const struct job_use *use, const struct job *job,
                         const struct ledger_plan *plan, const struct claim *claims, size_t count)
{
    const struct job_step *external = job_find_step(job, STEP_EXTERN);
    double least_busy = IDLE_SCRIPT_CPUS * use->elapsed_seconds;
    if (!job_has_steps(job) || (external && external->allocation.cpu_seconds > least_busy))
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

static void compare(struct job_use *use, struct worst_step step)
{
    step.wasted = ledger_waits(&step.ledger);
    if (step.wasted > use->most_waiting.wasted)
        use->most_waiting = step;
    step.wasted = step.ledger.wasted - step.wasted;
    if (step.wasted > use->most_idle.wasted)
        use->most_idle = step;
}

void job_use_describe(struct job_use *use, const struct job *job, const struct ledger_plan *plan,
                      const struct claim *claims, size_t count)
{
    const struct job_step *script = job_script(job);
    double script_cpus = script ? script->allocation.cpus : job->allocation.cpus;
    use->excuse = plan->excuse;
    use->vacant_weight = plan->vacant_weight;
    use->cpu_seconds = plan->script_cpu_seconds;
    compare(use, (struct worst_step){script, plan->script, .cpus = script_cpus,
                                     .busy_cpus = plan->script_cpu_seconds / use->elapsed_seconds});
    for (const struct claim *claim = claims; claim < claims + count && !claim->is_script; claim++) {
        double cpu_seconds = step_cpu_seconds(plan, claim);
        use->steps++;
        use->cpu_seconds += claim_seconds(claim) > 0 ? cpu_seconds : fmax(cpu_seconds, 0);
        compare(use,
                (struct worst_step){claim->step, ledger_of_step(plan, claim), .cpus = claim->cpus,
                                    .busy_cpus = cpu_seconds / claim_seconds(claim)});
    }
    use->peak_memory_bytes = job_peak_memory(job, claims, count, use->elapsed_seconds);
    use->peak_nodes = peak_nodes(use, job, plan, claims, count);
    find_tail(use, job, claims, count);
}
