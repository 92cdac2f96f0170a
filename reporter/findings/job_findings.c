// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/job_findings.h"

#include "reporter/findings/findings.h"

#define GIB 0x1p30
#define FACT_STEP(step) FACT_TEXT("step", step_label((step)->id, (step)->component).text)

// A smaller part of the job is not worth a finding of unused nodes.
#define LEAST_UNUSED_NODES 0.05

// Memory that comes with a job's CPUs costs nothing more. Where the nodes' is unknown, this much
// does.
#define MOST_CPU_BYTES (4 * GIB)

// A request should leave this much room above the need.
#define MEMORY_ROOM 1.25
#define TIME_ROOM 2

#define NEAR_LIMIT 0.95

// Threads that are ready to run, for each CPU.
#define CROWDED 1.5
enum { AT_ONCE_SECONDS = 30, LEAST_LIMIT_SECONDS = 3600, LEAST_FARM_STEPS = 3 };

struct context {
    GArray *findings;
    const struct config *config;
    const struct job *job;
    const struct job_use *use;
    bool takes_any; // waste of any size is much
};

static double wasted_waits(const struct job_use *use)
{
    return ledger_waits(&use->ledger) - use->role_seconds;
}

static bool is_much(const struct context *context, double wasted, double whole)
{
    return wasted > 0 &&
           (context->takes_any ||
            wasted >= (1 - context->config->findings.least_useful_percent / 100) * whole);
}

// As sbatch takes it, rounded up to a quarter of an hour.
static json_object *limit_text(double seconds)
{
    double minutes = 15 * ceil(seconds / 900);
    g_autofree char *text =
        g_strdup_printf("%.0f:%02.0f:00", floor(minutes / 60), fmod(minutes, 60));
    return json_text(text);
}

// The same for a node's memory, rounded up.
static json_object *memory_text(double bytes)
{
    g_autofree char *text = bytes > GIB
                                ? g_strdup_printf("%.0fG", ceil(bytes / GIB))
                                : g_strdup_printf("%.0fM", 100 * ceil(bytes / 0x1p20 / 100));
    return json_text(text);
}

static bool ran_out_of_memory(const struct job *job)
{
    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].id != STEP_EXTERN &&
            text_is(job->steps[i].allocation.state, "OUT_OF_MEMORY"))
            return true;
    return text_is(job->allocation.state, "OUT_OF_MEMORY");
}

static void find_bad_end(const struct context *context)
{
    const struct allocation *whole = &context->job->allocation;
    const struct job_use *use = context->use;
    double node_bytes = whole->memory_bytes / whole->nodes;
    bool has_room = node_bytes > 0 && !(2 * node_bytes > context->job->shape.memory_gib * GIB);
    bool hung = is_much(context, use->ledger.seconds[CLASS_STALLED], ledger_judged(&use->ledger));
    if (ran_out_of_memory(context->job))
        finding_add(context->findings, "out_of_memory", "killed", NAN,
                    FACTS({"memory", has_room ? memory_text(2 * node_bytes) : NULL}));
    else if (text_is(whole->state, "TIMEOUT") && use->excuse != EXCUSE_INTERACTIVE)
        finding_add(context->findings, "timed_out", hung ? "hung" : "limit", NAN,
                    FACTS(FACT_NUMBER("seconds", use->elapsed_seconds)));
    else if (text_is(whole->state, "FAILED") && use->excuse != EXCUSE_INTERACTIVE &&
             use->elapsed_seconds < MIN(AT_ONCE_SECONDS, context->config->findings.least_seconds))
        finding_add(context->findings, "failed_at_once", "exit", NAN,
                    FACTS(FACT_NUMBER("seconds", use->elapsed_seconds)));
}

// Returns the waste that they explain.
static double find_unused_nodes(const struct context *context)
{
    const struct allocation *whole = &context->job->allocation;
    const struct job_use *use = context->use;
    double cost = fmin(ledger_total(&use->ledger) * (1 - use->peak_nodes / whole->nodes),
                       use->has_idle_tasks ? ledger_sum(&use->ledger, CLASS_IDLE, CLASS_UNUSED)
                                           : use->ledger.seconds[CLASS_UNUSED]);
    if (!(use->peak_nodes < whole->nodes) || context->job->before ||
        cost < LEAST_UNUSED_NODES * ledger_total(&use->ledger))
        return 0;
    finding_add(
        context->findings, "unused_nodes",
        use->has_idle_tasks ? "idle_tasks"
        : use->steps > 0    ? "small_steps"
                            : "no_step",
        cost,
        FACTS(FACT_NUMBER("nodes", whole->nodes), FACT_NUMBER("used_nodes", use->peak_nodes)));
    return cost * use->vacant_weight;
}

// Whether each of these processes had about one thread at work, on a CPU or waiting for one or for
// a file.
static bool is_one_cpu(const struct worst_step *worst, double processes)
{
    const struct measured *measured = worst->step ? &worst->step->measured : &nothing_measured;
    double threads =
        fmax(worst->busy_cpus,
             (measured->runnable_seconds + measured->blocked_seconds) / worst->seconds);
    return threads > 0.5 * processes && threads < 1.15 * processes;
}

static const char *cause_of_idle_step(const struct worst_step *worst)
{
    double tasks = worst->step->tasks;
    if (worst->ledger.seconds[CLASS_UNUSED] > worst->ledger.seconds[CLASS_IDLE])
        return "small_step";
    bool has_threads = worst->cpus >= 2 * tasks && step_launcher(worst->step) == LAUNCHER_NONE;
    return has_threads && is_one_cpu(worst, tasks) ? "one_thread" : "asleep";
}

static void find_idle_cpus(const struct context *context, double explained)
{
    const struct job_use *use = context->use;
    const struct worst_step *worst = &use->most_idle;
    double cost = use->ledger.wasted - wasted_waits(use) - explained;
    double whole = ledger_judged(&use->ledger) - explained;
    if (!is_much(context, cost, whole))
        return;
    const struct measured *measured = worst->step ? &worst->step->measured : &nothing_measured;
    json_object *facts =
        FACTS(FACT_NUMBER("idle_share", cost / whole), FACT_NUMBER("cpus", worst->cpus),
              FACT_NUMBER("busy_mean", worst->busy_cpus),
              FACT_FLAG("first_node", context->job->allocation.nodes > 1),
              FACT_FLAG("files_seen", measured->blocked_seconds >= 0),
              FACT_FLAG("queued",
                        2 * (measured->runnable_seconds - measured->cpu_seconds) > worst->wasted));
    const char *kind = "idle_cpus";
    const char *cause = "between_steps";
    if (use->steps >= LEAST_FARM_STEPS &&
        2 * (use->tail_core_seconds - explained * use->tail_seconds / use->elapsed_seconds) >=
            cost) {
        kind = "idle_tail";
        cause = "farm";
        FACTS_ADD(facts, FACT_NUMBER("seconds", use->tail_seconds),
                  FACT_NUMBER("steps", use->steps));
    } else if (!job_has_steps(context->job)) {
        cause = "whole_job";
    } else if (use->steps == 0) {
        kind = is_one_cpu(worst, 1) && worst->cpus >= 2 ? "serial_script" : kind;
        cause = "script";
    } else if (worst->step && worst->step->id >= 0 &&
               (use->steps > 1 || 2 * worst->wasted >= cost)) {
        cause = cause_of_idle_step(worst);
        FACTS_ADD(facts, FACT_STEP(worst->step),
                  FACT_NUMBER("job_cpus", context->job->allocation.cpus),
                  FACT_NUMBER("task_cpus", floor(worst->cpus / worst->step->tasks)));
    }
    finding_add(context->findings, kind, cause, cost, facts);
}

// Returns the waste that it explains. A serial step may be bound by files on a small part of its
// job's CPUs.
static double find_blocked_step(const struct context *context)
{
    const struct worst_step *worst = &context->use->most_blocked;
    double active = ledger_sum(&worst->ledger, CLASS_WORKING, CLASS_IO);
    if (!is_much(context, worst->wasted, active) ||
        !is_much(context, worst->seconds, context->use->elapsed_seconds) ||
        worst->wasted < LEAST_BLOCKED_SHARE * worst->seconds ||
        worst->step->measured.mpi_io_share * active > worst->wasted / 2)
        return 0;
    const struct measured *measured = &worst->step->measured;
    finding_add(context->findings, "io_bound", "files", worst->wasted,
                FACTS(FACT_STEP(worst->step), FACT_NUMBER("blocked_share", worst->wasted / active),
                      FACT_NUMBER("read_bytes", measured->read_bytes),
                      FACT_NUMBER("written_bytes", measured->written_bytes)));
    return worst->wasted;
}

static void find_waits(const struct context *context, double explained)
{
    static const char *const causes[] = {[CLASS_LOST] = "late_ranks",
                                         [CLASS_WAITING] = "messages",
                                         [CLASS_STALLED] = "stall",
                                         [CLASS_IO] = "file_io"};
    const struct job_use *use = context->use;
    const struct ledger *ledger = &use->ledger;
    // A rank that sleeps while its GPU works has little CPU time to set its waits against.
    double whole = use->excuse == EXCUSE_GPUS ? ledger_total(ledger) : ledger_judged(ledger);
    double waits = wasted_waits(use) - explained;
    if (!is_much(context, waits, whole) || !use->most_waiting.step)
        return;
    enum ledger_class most = CLASS_LOST;
    for (enum ledger_class i = CLASS_LOST; i <= CLASS_IO; i++)
        most = ledger->seconds[i] > ledger->seconds[most] ? i : most;
    const struct measured *measured = &use->most_waiting.step->measured;
    bool for_writer = most == CLASS_LOST && measured->holder_blocked_share >= LEAST_BLOCKED_SHARE;
    bool for_threads =
        2 * measured->thread_wait_share > measured->lost_share + measured->waiting_share;
    if (most == CLASS_IO && !(measured->mpi_io_share > 0)) // many short steps, each blocked
        finding_add(context->findings, "io_bound", "many_steps", ledger->seconds[CLASS_IO],
                    FACTS(FACT_NUMBER("blocked_share", ledger->seconds[CLASS_IO] / whole)));
    else
        finding_add(
            context->findings,
            for_writer    ? "io_bound"
            : for_threads ? "thread_waits"
                          : "mpi_waits",
            for_writer    ? "one_rank"
            : for_threads ? "team"
                          : causes[most],
            waits,
            FACTS(FACT_NUMBER("waiting_share", waits / whole), FACT_STEP(use->most_waiting.step)));
}

// What that costs depends on how the threads wait for each other, which is not measured.
static void find_crowded_step(const struct context *context)
{
    const struct worst_step *worst = &context->use->most_crowded;
    if (!worst->step || !(worst->wasted >= (CROWDED - 1) * worst->cpus * worst->seconds) ||
        !is_much(context, worst->seconds, context->use->elapsed_seconds))
        return;
    double tasks = worst->step->id < 0 ? 1 : worst->step->tasks;
    bool has_threads = worst->cpus >= tasks && step_launcher(worst->step) == LAUNCHER_NONE &&
                       !(worst->step->measured.ranks > tasks);
    finding_add(context->findings, "too_many_threads", "step", NAN,
                FACTS(FACT_STEP(worst->step), FACT_NUMBER("cpus", worst->cpus),
                      FACT_NUMBER("runnable_mean", worst->cpus + worst->wasted / worst->seconds),
                      FACT_NUMBER("task_cpus", has_threads ? floor(worst->cpus / tasks) : NAN)));
}

// Their cost is the same share of the job's core-seconds as of its GPU-seconds.
static void find_idle_gpus(const struct context *context)
{
    const struct job_use *use = context->use;
    const struct gpu_time *gpus = &use->gpus;
    if (!(gpus->held > 0) || isnan(gpus->busy))
        return;
    double cores = ledger_total(&use->ledger) / gpus->held;
    double unused = gpus->held - gpus->used;
    if (use->peak_gpus < context->job->allocation.gpus)
        finding_add(
            context->findings, "unused_gpus", use->peak_gpus > 0 ? "some" : "none", cores * unused,
            FACTS(FACT_NUMBER("gpus", context->job->allocation.gpus),
                  FACT_NUMBER("used_gpus", use->peak_gpus), FACT_NUMBER("gpu_seconds", unused),
                  FACT_FLAG("simulated", gpus->simulated)));
    const struct ledger *ledger = &use->ledger;
    if (gpus->used > 0 &&
        100 * gpus->busy <= context->config->findings.least_gpu_percent * gpus->used)
        finding_add(
            context->findings, "starved_gpus", "seldom_busy", cores * (gpus->used - gpus->busy),
            FACTS(FACT_NUMBER("used_gpus", use->peak_gpus),
                  FACT_NUMBER("busy_share", gpus->busy / gpus->used),
                  FACT_NUMBER("gpu_seconds", gpus->used - gpus->busy),
                  FACT_FLAG("simulated", gpus->simulated),
                  FACT_FLAG("cpu_bound", ledger_useful(ledger) > 0.9 * ledger_total(ledger)),
                  FACT_FLAG("io_bound", ledger->seconds[CLASS_IO] > ledger_useful(ledger) / 2)));
}

// Slurm's own figure may hold the page cache, which never runs out.
static void find_full_memory(const struct context *context)
{
    const struct allocation *whole = &context->job->allocation;
    const struct job_use *use = context->use;
    double node_bytes = whole->memory_bytes / whole->nodes;
    double share =
        fmax(use->node_memory_bytes / node_bytes, use->peak_memory_bytes / whole->memory_bytes);
    double more_bytes = MEMORY_ROOM * share * node_bytes;
    if (!isnan(use->node_memory_bytes) && node_bytes > 0 && share >= NEAR_LIMIT &&
        !(more_bytes > context->job->shape.memory_gib * GIB))
        finding_add(context->findings, "memory_request", "nearly_full", NAN,
                    FACTS(FACT_NUMBER("used_share", share), {"memory", memory_text(more_bytes)}));
}

static void find_requests(const struct context *context)
{
    const struct job *job = context->job;
    const struct allocation *whole = &job->allocation;
    const struct job_use *use = context->use;
    double cpu_bytes = job->shape.memory_gib * GIB / job->shape.cores;
    double free_bytes = whole->cpus * (isnan(cpu_bytes) ? MOST_CPU_BYTES : cpu_bytes);
    double memory_share = use->peak_memory_bytes / whole->memory_bytes;
    if (whole->nodes == 1 && whole->memory_bytes > 1.01 * free_bytes &&
        !(whole->cpus >= job->shape.cores) && !(whole->gpus > 0) &&
        100 * memory_share < context->config->findings.least_memory_percent)
        finding_add(context->findings, "memory_request", "over_need", NAN,
                    FACTS(FACT_NUMBER("used_share", memory_share),
                          {"memory", memory_text(MEMORY_ROOM * use->peak_memory_bytes)}));

    find_full_memory(context);

    double time_share = use->elapsed_seconds / job_limit_seconds(job);
    bool is_over = job->limit_seconds >= LEAST_LIMIT_SECONDS &&
                   100 * time_share <= context->config->findings.least_time_percent;
    if (is_over || time_share >= NEAR_LIMIT)
        finding_add(context->findings, "time_limit", is_over ? "over_need" : "nearly_reached", NAN,
                    FACTS(FACT_NUMBER("used_share", time_share),
                          {"limit", limit_text(TIME_ROOM * use->elapsed_seconds)}));
}

// A job may be wasteful by its waits and its idle CPUs together, and by neither alone.
static void find_larger_waste(const struct context *context)
{
    const struct job_use *use = context->use;
    EACH(const struct finding, finding, context->findings)
        if (finding->core_seconds > 0)
            return;
    if (use->excuse == EXCUSE_GPUS ||
        !is_much(context, use->ledger.wasted, ledger_judged(&use->ledger)))
        return;
    struct context lenient = *context;
    lenient.takes_any = true;
    (2 * wasted_waits(use) > use->ledger.wasted ? find_waits : find_idle_cpus)(&lenient, 0);
}

void job_findings_draw(GArray *findings, const struct config *config, const struct job *job,
                       const struct job_use *use)
{
    const struct context context = {findings, config, job, use, false};
    find_bad_end(&context);
    if (use->elapsed_seconds < config->findings.least_seconds)
        return;
    find_waits(&context, find_blocked_step(&context));
    // A job that still runs may yet start the step that needs all that it holds.
    if (use->excuse == EXCUSE_INTERACTIVE || job_is_running(job))
        return;
    find_idle_gpus(&context);
    find_idle_cpus(&context, find_unused_nodes(&context));
    find_larger_waste(&context);
    find_crowded_step(&context);
    if (text_is(job->allocation.state, "COMPLETED"))
        find_requests(&context);
}
