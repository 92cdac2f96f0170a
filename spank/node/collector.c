// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/collector.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "schema/abi/clock.h"
#include "schema/base/file.h"
#include "schema/sensors/watts_file.h"
#include "spank/node/checkpoint.h"
#include "spank/node/closing_folder.h"
#include "spank/node/gpu_sharing.h"

// How long a step that has ended waits for a slow meter, and how often it looks.
#define METER_TIMEOUT_NS (2 * NS_PER_SECOND)
#define AWAITING_SECONDS 0.05
#define AWAITING_NAMES_SECONDS 0.02

// How long after its end, beyond two samples, a step may still have a share of a reading.
#define FINISHED_KEPT_SECONDS 20

// How long readings wait for a ticket that cannot be read, whose step may have a share of them.
#define TICKET_TIMEOUT_NS (20 * NS_PER_SECOND)

// Counters bridge the time since the last checkpoint, which matters little while no step comes or
// goes.
#define MOST_CHECKPOINT_GAP_NS (10 * NS_PER_SECOND)
enum { CHECKPOINTS_PER_QUIET_TIME = 4 };

// A suspension is dated to a small part of the step so far, at a bounded part of a core.
#define LEAST_STOP_CHECK_GAP_NS (NS_PER_SECOND / 10)
enum { STOP_CHECKS_PER_AGE = 25, PERIODS_PER_STOP_CHECK = 300 };

// However many steps start, looks at their use take a bounded part of a core.
enum { PERIODS_PER_USE_ROUND = 100 };

struct collector {
    const struct config *config;
    struct spool *spool;
    struct meters *meters;     // NULL if not metered
    struct port_reading ports; // the latest
    int watts_fd;
    bool awaiting_meters;
    bool awaiting_names;
    struct node_facts node;
    struct process_table *processes;
    int64_t settled_ns;                 // it is known which steps ran before this time
    GArray *held[SENSOR_COUNT];         // struct meter_reading, that are not booked yet
    struct sample booked[SENSOR_COUNT]; // the end of the last that was
    int64_t stops_due_ns;
    int64_t use_due_ns;
    int64_t use_allowed_ns;
    int64_t changed_ns; // a step last came, went or was stopped
    int64_t saved_ns;
    GHashTable *steps; // by their ticket's file name
    GArray *finished;  // struct consumer, of steps that have just gone
};

static void clear_finished(void *consumer)
{
    g_array_unref(((struct consumer *)consumer)->suspensions);
}

// Where to put an error, such that only the first of a pass is kept.
static GError **first(GError **error)
{
    return *error ? NULL : error;
}

// Keeps a pass's first error, and holds readings back for one that may pass.
static void note_fault(struct collector *collector, GError *fault, int64_t now_ns, GError **error)
{
    if (file_errno(fault) != 0 && file_errno(fault) != ENOENT)
        collector->settled_ns = MIN(collector->settled_ns, now_ns - TICKET_TIMEOUT_NS);
    if (fault)
        g_propagate_error(first(error), fault);
}

// Says whether a step that is recorded has begun.
static bool find_new_steps(struct collector *collector, int64_t now_ns, GError **error)
{
    const char *run_dir = collector->config->node.run_dir;
    bool begun = false;
    GError *fault = NULL;
    DIR *files = opendir(run_dir);
    if (!files) {
        file_fail(&fault, run_dir, errno);
        note_fault(collector, fault, now_ns, error);
        return false;
    }
    for (const struct dirent *file; (file = readdir(files));) {
        if (!g_str_has_suffix(file->d_name, TICKET_SUFFIX) ||
            g_hash_table_contains(collector->steps, file->d_name))
            continue;
        struct step *step = step_open(collector->config, file->d_name, &fault);
        note_fault(collector, g_steal_pointer(&fault), now_ns, error);
        if (step)
            g_hash_table_insert(collector->steps, g_strdup(file->d_name), step);
        collector->changed_ns = step ? now_ns : collector->changed_ns;
        begun |= step && step_is_recorded(step);
    }
    closedir(files);
    return begun;
}

struct collector *collector_new(const struct config *config, struct spool *spool, bool metered)
{
    struct collector *collector = g_new(struct collector, 1);
    *collector = (struct collector){
        .config = config,
        .spool = spool,
        .watts_fd = -1,
        .node.has_sensor = !metered,
        .processes = process_table_new(),
        .steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)step_free),
        .finished = g_array_new(false, false, sizeof(struct consumer)),
    };
    g_array_set_clear_func(collector->finished, clear_finished);
    for (int id = 0; id < SENSOR_COUNT; id++)
        collector->held[id] = g_array_new(false, false, sizeof(struct meter_reading));
    g_autoptr(GError) repeated = NULL; // by the first pass
    find_new_steps(collector, 0, &repeated);
    checkpoint_load(config->node.run_dir, collector->booked, collector->steps);
    if (!config->node.publish_watts)
        watts_file_remove(config->node.run_dir);
    if (metered)
        collector->meters = meters_start(config, true, collector->booked);
    return collector;
}

void collector_free(struct collector *collector)
{
    g_autoptr(GList) steps = g_hash_table_get_values(collector->steps);
    if (collector->meters)
        checkpoint_save(collector->config->node.run_dir, collector->booked, steps, NULL);
    if (collector->watts_fd >= 0) {
        watts_file_remove(collector->config->node.run_dir);
        close(collector->watts_fd);
    }
    g_clear_pointer(&collector->meters, meters_stop);
    port_reading_clear(&collector->ports);
    for (int id = 0; id < SENSOR_COUNT; id++)
        g_array_unref(collector->held[id]);
    g_hash_table_unref(collector->steps);
    process_table_free(collector->processes);
    g_array_unref(collector->finished);
    g_free(collector);
}

static void name_array_tasks(const GList *steps)
{
    for (const GList *script = steps; script; script = script->next) {
        const struct ticket *ticket = &((const struct step *)script->data)->ticket;
        for (const GList *item = steps; ticket->array_job_id && item; item = item->next) {
            struct step *step = item->data;
            if (step->ticket.job_id != ticket->job_id)
                continue;
            step->array_job_id = ticket->array_job_id;
            step->array_task = ticket->array_task;
        }
    }
}

// Says whether a step that is recorded has ended.
static bool refresh_steps(struct collector *collector, const GList *steps, int64_t now_ns,
                          GError **error)
{
    bool ended = false;
    for (; steps; steps = steps->next) {
        struct step *step = steps->data;
        GError *fault = NULL;
        if (step_ended(step))
            continue;
        step_refresh(step, now_ns, &collector->ports, &fault);
        note_fault(collector, fault, now_ns, error);
        ended |= step_ended(step) && step_is_recorded(step);
    }
    return ended;
}

static void check_stops(struct collector *collector, const GList *steps)
{
    int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    int64_t gap_ns = INT64_MAX;
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    for (const GList *item = steps; item; item = item->next) {
        struct step *step = item->data;
        if (step_ended(step))
            continue;
        g_ptr_array_add(running, &step->suspension);
        collector->changed_ns = step->suspension.since_ns ? now_ns : collector->changed_ns;
        if (step_is_recorded(step))
            gap_ns = MIN(gap_ns, step->suspension.since_ns
                                     ? LEAST_STOP_CHECK_GAP_NS
                                     : MIN((now_ns - step->energy.from_ns) / STOP_CHECKS_PER_AGE,
                                           SUSPENSION_MOST_GAP_NS));
    }
    // With no step to measure, nobody's figures depend on it.
    if (gap_ns != INT64_MAX)
        collector->settled_ns =
            MIN(collector->settled_ns,
                suspension_watch_look(running, collector->config->node.sysfs_root, now_ns));
    int64_t cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    gap_ns = MAX(MAX(gap_ns, LEAST_STOP_CHECK_GAP_NS), PERIODS_PER_STOP_CHECK * cost_ns);
    collector->stops_due_ns = gap_ns == INT64_MAX ? gap_ns : now_ns + gap_ns;
}

static bool is_sampled(const struct step *step)
{
    return !step_ended(step) && step_is_recorded(step) && step->use.stepd;
}

static bool find_processes(struct collector *collector, const GList *steps)
{
    g_autoptr(GArray) stepds = g_array_new(false, false, sizeof(pid_t));
    for (; steps; steps = steps->next)
        g_array_append_val(stepds, ((const struct step *)steps->data)->use.stepd);
    return process_table_update(collector->processes, stepds);
}

// A step that is nearly due is looked at too, which saves a waking.
static void sample_use(struct collector *collector, const GList *steps)
{
    int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    bool listed = false;
    bool allowed = now_ns >= collector->use_allowed_ns;
    collector->use_due_ns = INT64_MAX;
    for (const GList *item = steps; item; item = item->next) {
        struct step *step = item->data;
        struct use_watch *use = &step->use;
        if (!is_sampled(step))
            continue;
        if (allowed && 4 * (use->due_ns - now_ns) < use->due_ns - use->so_far.looked_ns &&
            (listed = listed || find_processes(collector, steps)))
            use_watch_look(use, collector->processes, collector->config->node.sysfs_root,
                           step->suspension.since_ns != 0, now_ns);
        collector->use_due_ns = MIN(collector->use_due_ns, use->due_ns);
    }
    if (listed)
        collector->use_allowed_ns =
            now_ns + PERIODS_PER_USE_ROUND * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
    collector->use_due_ns = MAX(MAX(collector->use_due_ns, collector->use_allowed_ns),
                                now_ns + LEAST_STOP_CHECK_GAP_NS / 4);
}

void collector_look(struct collector *collector)
{
    g_autoptr(GList) steps = g_hash_table_get_values(collector->steps);
    if (clock_ns(CLOCK_MONOTONIC) >= collector->stops_due_ns)
        check_stops(collector, steps);
    sample_use(collector, steps);
}

double collector_look_seconds(const struct collector *collector)
{
    int64_t due_ns = MIN(collector->stops_due_ns, collector->use_due_ns);
    return (double)MAX(due_ns - clock_ns(CLOCK_MONOTONIC), 0) / 1e9;
}

static void book_gpus(struct collector *collector, const GList *steps, const GArray *readings)
{
    EACH(const struct gpu_reading, reading, readings) {
        bool is_new = false;
        for (const struct gpu_state *gpu = reading->gpus; gpu < reading->gpus + reading->count;
             gpu++)
            for (uint32_t i = 0; i < gpu->process_count; i++)
                is_new |= !process_table_stepd(collector->processes, gpu->processes[i]);
        if (is_new && steps)
            find_processes(collector, steps);
        gpu_sharing_book(steps, collector->processes, reading);
        collector->node.gpus = *reading;
    }
}

static GPtrArray *consumers_of(struct collector *collector, const GList *steps)
{
    GPtrArray *consumers = g_ptr_array_new();
    for (; steps; steps = steps->next)
        g_ptr_array_add(consumers, &((struct step *)steps->data)->energy);
    for (guint i = 0; i < collector->finished->len; i++)
        g_ptr_array_add(consumers, &g_array_index(collector->finished, struct consumer, i));
    return consumers;
}

// Says whether it booked anything.
static bool book_energy(struct collector *collector, const GList *steps,
                        const struct meter_batch *batch)
{
    g_autoptr(GPtrArray) consumers = consumers_of(collector, steps);
    bool any = false;
    double gpu_watts = meters_watts(collector->meters, SENSOR_NVML);
    for (enum sensor_id id = 0; id <= SENSOR_NVML; id++) {
        GArray *held = collector->held[id];
        if (batch->energy[id])
            g_array_append_vals(held, batch->energy[id]->data, batch->energy[id]->len);
        collector->node.has_sensor |= held->len > 0;
        guint count = 0;
        for (; count < held->len; count++) {
            const struct meter_reading *reading = &g_array_index(held, struct meter_reading, count);
            if (reading->span.to_ns > collector->settled_ns)
                break;
            energy_sharing_book(consumers, id, reading, gpu_watts);
            collector->booked[id] = reading->until;
            any = true;
        }
        g_array_remove_range(held, 0, count);
    }
    return any;
}

static void save_if_due(struct collector *collector, const GList *steps, GError **error)
{
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    int64_t gap_ns =
        MIN((now_ns - collector->changed_ns) / CHECKPOINTS_PER_QUIET_TIME, MOST_CHECKPOINT_GAP_NS);
    if (now_ns - collector->saved_ns >= gap_ns &&
        checkpoint_save(collector->config->node.run_dir, collector->booked, steps, error))
        collector->saved_ns = now_ns;
}

static void share_readings(struct collector *collector, const GList *steps,
                           const struct meter_batch *batch, GError **error)
{
    const struct config *config = collector->config;
    bool booked = book_energy(collector, steps, batch);
    for (guint i = 0; batch->ports && i < batch->ports->len; i++) {
        const struct port_reading *reading = &g_array_index(batch->ports, struct port_reading, i);
        for (const GList *step = steps; step; step = step->next)
            step_note_ports(step->data, reading);
    }
    if (batch->gpus)
        book_gpus(collector, steps, batch->gpus);
    if (booked || (batch->ports && !collector->node.has_sensor))
        save_if_due(collector, steps, first(error));
    if (collector->watts_fd < 0 && config->node.publish_watts)
        collector->watts_fd = watts_file_create(config->node.run_dir);
    if (collector->watts_fd >= 0)
        watts_file_write(collector->watts_fd, meters_power(collector->meters));
}

static bool is_unsettled(const struct collector *collector, const struct step *step)
{
    for (int id = 0; id < SENSOR_COUNT; id++)
        if (collector->held[id]->len > 0 &&
            g_array_index(collector->held[id], struct meter_reading, 0).span.from_ns <
                step->energy.to_ns)
            return true;
    return step->energy.to_ns > collector->settled_ns;
}

static void forget_finished(struct collector *collector, int64_t now_ns)
{
    double kept_seconds = 2 * collector->config->node.sample_seconds + FINISHED_KEPT_SECONDS;
    GArray *finished = collector->finished;
    for (guint i = finished->len; i-- > 0;)
        if ((double)(now_ns - g_array_index(finished, struct consumer, i).to_ns) >
            kept_seconds * 1e9)
            g_array_remove_index_fast(finished, i);
}

static bool spool_step(const struct collector *collector, struct step *step, GError **error)
{
    g_autoptr(GBytes) part = step_record(step, collector->config, &collector->node, error);
    return part && spool_store(collector->spool, step->name, part, error);
}

// The part of a script whose output is to end with its job's report comes after those of its steps.
static bool awaits_its_steps(const struct collector *collector, const struct step *script)
{
    g_autoptr(GList) steps =
        script->ticket.closes ? g_hash_table_get_values(collector->steps) : NULL;
    for (const GList *item = steps; item; item = item->next)
        if (item->data != script && !((struct step *)item->data)->copied &&
            ((struct step *)item->data)->ticket.job_id == script->ticket.job_id)
            return true;
    return false;
}

// Returns how many parts it spooled.
static unsigned finish_steps(struct collector *collector, int64_t answered_ns, int64_t now_ns,
                             GError **fault)
{
    unsigned spooled = 0;
    GHashTableIter steps;
    void *value = NULL;
    collector->awaiting_meters = collector->awaiting_names = false;
    for (g_hash_table_iter_init(&steps, collector->steps);
         g_hash_table_iter_next(&steps, NULL, &value);) {
        struct step *step = value;
        if (!step_ended(step))
            continue;
        if (step_is_recorded(step) &&
            (is_unsettled(collector, step) ||
             ((answered_ns < step->energy.to_ns || awaits_its_steps(collector, step)) &&
              now_ns - step->noticed_ns < METER_TIMEOUT_NS))) {
            collector->awaiting_meters = true;
            continue;
        }
        if (step_is_recorded(step) && !spool_step(collector, step, first(fault))) {
            collector->awaiting_names |= step->naming.answer != NULL;
            continue;
        }
        spooled += step_is_recorded(step);
        consumer_clear(&step->energy);
        g_array_ref(step->energy.suspensions);
        g_array_append_val(collector->finished, step->energy);
        step_remove_files(step);
        collector->changed_ns = now_ns;
        g_hash_table_iter_remove(&steps);
    }
    return spooled;
}

// The meters' readings are taken before the tickets are read, so that every step that ran during a
// reading is known when it is booked.
bool collector_pass(struct collector *collector, unsigned *spooled, GError **error)
{
    GError *fault = NULL;
    struct meter_batch batch = {.answered_ns = INT64_MAX};
    if (collector->meters)
        batch = meters_take(collector->meters);
    if (batch.ports)
        port_reading_set(&collector->ports,
                         &g_array_index(batch.ports, struct port_reading, batch.ports->len - 1));

    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    collector->settled_ns = INT64_MAX;
    bool begun = find_new_steps(collector, now_ns, &fault);
    if (begun && collector->meters)
        meters_poke(collector->meters);
    g_autoptr(GList) steps = g_hash_table_get_values(collector->steps);
    name_array_tasks(steps);
    closing_folders_open(steps, collector->config->node.run_dir);
    if (refresh_steps(collector, steps, now_ns, &fault) && collector->meters)
        meters_poke(collector->meters);
    if (collector->meters) {
        check_stops(collector, steps);
        sample_use(collector, steps);
        share_readings(collector, steps, &batch, &fault);
    }

    g_autoptr(GPtrArray) consumers = consumers_of(collector, steps);
    energy_sharing_count_held(consumers, MIN(collector->settled_ns, clock_ns(CLOCK_MONOTONIC)));
    *spooled = finish_steps(collector, batch.answered_ns, now_ns, &fault);
    forget_finished(collector, now_ns);
    meter_batch_clear(&batch);
    return !fault || FAIL_WITH(error, &fault);
}

bool collector_awaits_names(const struct collector *collector)
{
    return collector->awaiting_names;
}

double collector_due_seconds(const struct collector *collector)
{
    double sample_seconds = collector->config->node.sample_seconds;
    if (collector->awaiting_names)
        return MIN(AWAITING_NAMES_SECONDS, sample_seconds);
    return collector->awaiting_meters ? MIN(AWAITING_SECONDS, sample_seconds) : sample_seconds;
}
