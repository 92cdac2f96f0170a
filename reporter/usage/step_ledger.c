// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/step_ledger.h"

// Memory is nearly full from this part of what was asked for. Where the nodes' own is unknown, they
// are taken to have at least this much for each CPU.
#define FULL_MEMORY 0.7
#define LEAST_CPU_BYTES 0x1p30

// A step for this part of its job's time may be too short for Slurm to have sampled it.
#define SHORT_STEP 0.05

// GPUs that are busy for less of their time excuse no idle CPU.
#define UNUSED_GPU 0.01

// CPUs for a length of time, and what is known to have run on them.
struct holding {
    double core_seconds;
    double own_core_seconds; // the part that was asked for
    double seconds;
    double cpu_seconds;  // NaN if unknown
    bool cpu_incomplete; // it may lack processes that were killed
    const struct measured *measured;
    double blocked_seconds;
};

static double cpu_seconds_of(const struct job_step *step)
{
    if (!step)
        return NAN;
    double seconds = step->allocation.cpu_seconds > 0 ? step->allocation.cpu_seconds : NAN;
    return fmax(seconds, step->measured.cpu_seconds);
}

// Slurm learns the CPU time of a process when its parent waits for it, or else by polling.
static bool may_lack_cpu_time(const struct job_step *step)
{
    return step && !step->allocation.cpu_polled && isnan(step->measured.cpu_seconds) &&
           !text_is(step->allocation.state, "COMPLETED");
}

// A rank's wait holds up as many cores as the rank kept busy, since its threads spin too.
static void add_ranks(struct ledger *ledger, const struct holding *holding)
{
    const struct measured *measured = holding->measured;
    if (isnan(measured->lost_share))
        return;
    double own = holding->own_core_seconds;
    double workers = fmax(measured->threads, measured->ranks);
    double rank_seconds = workers > 0 && measured->seconds > 0 ? workers * measured->seconds : own;
    double wide = fmin(fmax(fmin(holding->cpu_seconds, own), rank_seconds), holding->core_seconds);
    double working = fmin(rank_seconds, wide) * fmax(measured->working_share, 0);
    // With more threads than CPUs, one that waits leaves its CPU to another.
    if (measured->threads > 0 && rank_seconds > wide && measured->working_share < 1) {
        working = fmin(rank_seconds * fmax(measured->working_share, 0), wide);
        wide = (wide - working) / (1 - measured->working_share);
    }
    double stalled = fmin(fmax(measured->stalled_share, 0), measured->lost_share);
    double *seconds = ledger->seconds;
    seconds[CLASS_LOST] = wide * (measured->lost_share - stalled);
    seconds[CLASS_STALLED] = wide * stalled;
    seconds[CLASS_WAITING] = wide * fmax(measured->waiting_share, 0);
    seconds[CLASS_IO] = wide * fmax(measured->mpi_io_share, 0);
    // To the shim, a rank that is blocked outside MPI works.
    working -= fmax(holding->blocked_seconds - seconds[CLASS_IO], 0);
    seconds[CLASS_WORKING] =
        fmin(fmax(working, 0), holding->cpu_incomplete ? NAN : holding->cpu_seconds);

    // Whoever wrote a dump or a digest chose these shares.
    double total = ledger_total(ledger);
    for (int i = 0; total > holding->core_seconds && i < CLASS_COUNT; i++)
        seconds[i] *= holding->core_seconds / total;
}

double ledger_role_seconds(const struct ledger *ledger, const struct measured *measured)
{
    return measured->role_share > 0 ? ledger->seconds[CLASS_WAITING] *
                                          fmin(measured->role_share / measured->waiting_share, 1)
                                    : 0;
}

static struct ledger ledger_of(const struct holding *holding, enum ledger_class rest_class,
                               double spare_share)
{
    struct ledger ledger = {0};
    double *seconds = ledger.seconds;
    add_ranks(&ledger, holding);
    double taken = ledger_total(&ledger);
    seconds[CLASS_BUSY] =
        fmin(fmax(holding->cpu_seconds - taken, 0), fmax(holding->core_seconds - taken, 0));
    taken += seconds[CLASS_BUSY];
    double blocked = fmin(fmax(holding->blocked_seconds - seconds[CLASS_IO], 0),
                          fmax(holding->core_seconds - taken, 0));
    seconds[CLASS_IO] += blocked;
    taken += blocked;

    double own_rest = fmax(holding->own_core_seconds - taken, 0);
    seconds[isnan(holding->cpu_seconds) || holding->cpu_incomplete ? CLASS_UNKNOWN : rest_class] =
        own_rest;
    seconds[CLASS_UNUSED] += fmax(holding->core_seconds - taken - own_rest, 0);
    ledger.wasted =
        ledger_waits(&ledger) - ledger_role_seconds(&ledger, holding->measured) +
        fmax(seconds[CLASS_IDLE] + seconds[CLASS_UNUSED] - spare_share * holding->core_seconds, 0);
    return ledger;
}

double step_cpu_seconds(const struct ledger_plan *plan, const struct claim *claim)
{
    return cpu_seconds_of(claim->step) +
           claim_seconds(claim) * (plan->beside_cpus + (claim->lender ? plan->lent_cpus : 0));
}

struct ledger ledger_of_step(const struct ledger_plan *plan, const struct claim *claim)
{
    double seconds = claim_seconds(claim);
    struct holding holding = {
        claim->core_seconds,
        fmin(claim->cpus * seconds, claim->core_seconds),
        seconds,
        step_cpu_seconds(plan, claim),
        may_lack_cpu_time(claim->step) || may_lack_cpu_time(claim->lender),
        &claim->step->measured,
        fmax(claim->step->measured.blocked_seconds, 0) +
            (claim->lender ? plan->lent_blocked * seconds : 0),
    };
    return ledger_of(&holding, CLASS_IDLE, plan->spare_share);
}

// Slurm's figure may hold the page cache, and adds up peaks that came at different times.
static double step_memory(const struct job_step *step)
{
    return step->measured.peak_memory_bytes > 0 ? step->measured.peak_memory_bytes
                                                : fmax(step->allocation.memory_bytes, 0);
}

static double memory_of(const struct claim *claim)
{
    return claim->is_script ? 0 : step_memory(claim->step);
}

double job_measured_sum(const struct job *job, const struct claim *claims, size_t count,
                        double seconds, size_t offset)
{
    const struct job_step *script = job_script(job);
    double sum = script ? G_STRUCT_MEMBER(double, &script->measured, offset) : NAN;
    double missed_seconds = 0;
    for (const struct claim *claim = claims; claim < claims + count && !claim->is_script; claim++) {
        double more = G_STRUCT_MEMBER(double, &claim->step->measured, offset);
        missed_seconds += isnan(more) ? claim_seconds(claim) : 0;
        sum = isnan(more) ? sum : more + (script ? sum : fmax(sum, 0));
    }
    return missed_seconds > SHORT_STEP * seconds ? NAN : sum;
}

double job_peak_memory(const struct job *job, const struct claim *claims, size_t count,
                       double seconds)
{
    const struct job_step *script = job_script(job);
    double script_bytes = script ? step_memory(script) : 0;
    for (const struct claim *claim = claims; claim < claims + count; claim++)
        if (!claim->is_script && !(memory_of(claim) > 0) &&
            claim_seconds(claim) > SHORT_STEP * seconds)
            return NAN;
    double bytes = script_bytes + claims_peak(claims, count, memory_of);
    return bytes > 0 ? bytes : NAN;
}

// salloc and srun --pty name a job so. Open OnDemand and JupyterHub submit batch jobs.
static bool is_interactive(const struct job *job, const struct job_step *script)
{
    static const char *const shells[] = {"interactive", "bash", "zsh",  "tcsh",
                                         "csh",         "ksh",  "fish", NULL};
    const char *name = job->allocation.name ? job->allocation.name : "";
    if (script && script->id == STEP_INTERACTIVE)
        return true;
    return script ? g_str_has_prefix(name, "sys/dashboard/") || text_is(name, "spawner-jupyterhub")
                  : g_strv_contains(shells, name);
}

static enum excuse excuse_of(const struct job *job, const struct claim *claims, size_t count,
                             double seconds)
{
    const struct allocation *whole = &job->allocation;
    if (is_interactive(job, job_script(job)))
        return EXCUSE_INTERACTIVE;
    if (whole->gpus > 0 &&
        !(job_measured_sum(job, claims, count, seconds,
                           offsetof(struct measured, gpu_busy_seconds)) < UNUSED_GPU * seconds))
        return EXCUSE_GPUS;
    double cpu_bytes = fmin(job->shape.memory_gib * 0x1p30 / job->shape.cores, LEAST_CPU_BYTES);
    double full = FULL_MEMORY * fmax(whole->memory_bytes, whole->cpus * cpu_bytes);
    return whole->memory_bytes > 0 && job_peak_memory(job, claims, count, seconds) >= full
               ? EXCUSE_MEMORY
               : EXCUSE_NONE;
}

// Slurm puts a step on the job's first node unless that is busy, or the step asks for another.
static bool has_first_node(const struct claim *claim, const struct job_step *script)
{
    const char *nodes = claim->step->node_list;
    return claim->nodes > 1 || !nodes || !script->node_list ||
           strcmp(nodes, script->node_list) == 0;
}

// The script's CPU time goes first to the ranks that mpirun started in it, then to the time in
// which it had its node alone, and what is left to the steps that it ran beside.
static void share_script(struct ledger_plan *plan, const struct job *job,
                         const struct claim *claims, size_t count, struct holding *alone)
{
    const struct job_step *script = job_script(job);
    double cpus = script->allocation.cpus > 0 ? script->allocation.cpus
                                              : job->allocation.cpus / job->allocation.nodes;
    double outside = alone->core_seconds;
    double lent_seconds = 0;
    double step_seconds = 0;
    for (const struct claim *claim = claims; claim < claims + count && !claim->is_script; claim++) {
        lent_seconds += claim->lender ? claim_seconds(claim) : 0;
        step_seconds += claim_seconds(claim);
        alone->seconds -= has_first_node(claim, script) ? claim_seconds(claim) : 0;
    }
    if (count > 0 && claims[count - 1].is_script)
        alone->core_seconds = fmin(claims[count - 1].core_seconds, outside);
    else if (job->allocation.nodes > 1)
        alone->core_seconds = fmin(cpus * fmax(alone->seconds, 0), outside);

    // Processes that ssh started are in the extern step, on any node.
    double cpu_seconds =
        cpu_seconds_of(script) + fmax(cpu_seconds_of(job_find_step(job, STEP_EXTERN)), 0);
    plan->lent_cpus = lent_seconds > 0 ? MIN(cpus, cpu_seconds / lent_seconds) : 0;
    cpu_seconds -= plan->lent_cpus * lent_seconds;
    double blocked = fmax(script->measured.blocked_seconds, 0);
    plan->lent_blocked = blocked > 0 ? blocked / fmax(script->measured.seconds, lent_seconds) : 0;
    alone->blocked_seconds = blocked - plan->lent_blocked * lent_seconds;
    plan->beside_cpus = step_seconds > 0 ? fmax(cpu_seconds - outside, 0) / step_seconds : 0;
    plan->script_cpu_seconds = alone->cpu_seconds = cpu_seconds - plan->beside_cpus * step_seconds;
    alone->core_seconds = fmin(fmax(alone->core_seconds, alone->cpu_seconds), outside);
    alone->cpu_incomplete = may_lack_cpu_time(script);
    alone->measured = &script->measured;
}

// A vacant node wastes as much as the job makes of one that it uses, or as it asked for. Counted
// whole, a short gap would outweigh all the work of a job that runs one task on each node.
static double vacant_weight(const struct ledger_plan *plan, const struct claim *claims,
                            size_t count, double occupied_core_seconds)
{
    double cpu_seconds = fmax(plan->script_cpu_seconds, 0);
    for (const struct claim *claim = claims; claim < claims + count && !claim->is_script; claim++)
        cpu_seconds += fmax(step_cpu_seconds(plan, claim), 0);
    return plan->excuse == EXCUSE_INTERACTIVE
               ? 0
               : fmin(fmax(1 - plan->spare_share, cpu_seconds / occupied_core_seconds), 1);
}

struct ledger_plan ledger_plan_make(const struct job *job, const struct claim *claims, size_t count,
                                    double core_seconds, double seconds)
{
    struct ledger_plan plan = {excuse_of(job, claims, count, seconds), .spare_share = 1};
    if (plan.excuse == EXCUSE_NONE)
        plan.spare_share =
            job->asked_cpus > 0 ? fmax(1 - job->asked_cpus / job->allocation.cpus, 0) : 0;
    double outside = core_seconds;
    for (const struct claim *claim = claims; claim < claims + count && !claim->is_script; claim++)
        outside -= claim->core_seconds;
    outside = fmax(outside, 0);

    struct holding alone = {outside, .seconds = seconds, .measured = &nothing_measured};
    if (job_script(job))
        share_script(&plan, job, claims, count, &alone);
    else if (job_has_steps(job))
        alone.core_seconds = job->allocation.nodes > 1 ? 0 : outside;
    else // only the job's own row is known
        plan.script_cpu_seconds = alone.cpu_seconds =
            job->allocation.cpu_seconds > 0 ? job->allocation.cpu_seconds : NAN;
    alone.own_core_seconds = alone.core_seconds;
    plan.script =
        ledger_of(&alone, job_has_steps(job) ? CLASS_UNUSED : CLASS_IDLE, plan.spare_share);
    double vacant = plan.vacant.seconds[CLASS_UNUSED] = outside - alone.core_seconds;
    plan.vacant_weight =
        vacant > 0 ? vacant_weight(&plan, claims, count, core_seconds - vacant) : 1;
    plan.vacant.wasted = vacant * plan.vacant_weight;
    return plan;
}
