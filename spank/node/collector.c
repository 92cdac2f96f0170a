// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/collector.h"

#include <unistd.h>

#include "schema/clock.h"
#include "schema/sensors/watts_file.h"
#include "spank/node/step.h"

// How long a step that has ended waits for a slow meter, and how often it looks.
#define METER_PATIENCE_NS (2 * NS_PER_SECOND)
#define AWAITING_SECONDS 0.05

// How long after its end, beyond two samples, a step may still have a share of a reading.
#define RETIREMENT_SECONDS 20

struct collector {
    const struct config *config;
    struct spool *spool;
    struct meters *meters;     // NULL if not metered
    struct port_reading ports; // the latest
    int watts_fd;
    bool awaiting_meters;
    GHashTable *steps; // by their ticket's file name
    GArray *retired;   // struct ledger_entry, of steps that have just gone
};

static void free_step(void *step)
{
    step_free(step);
}

struct collector *collector_new(const struct config *config, struct spool *spool, bool metered)
{
    bool published = metered && config->node.publish_watts;
    if (!config->node.publish_watts)
        watts_file_remove(config->node.run_dir);
    struct collector *collector = g_new(struct collector, 1);
    *collector = (struct collector){
        .config = config,
        .spool = spool,
        .meters = metered ? meters_start(config, true) : NULL,
        .watts_fd = published ? watts_file_create(config->node.run_dir) : -1,
        .steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_step),
        .retired = g_array_new(false, false, sizeof(struct ledger_entry)),
    };
    return collector;
}

void collector_free(struct collector *collector)
{
    if (collector->watts_fd >= 0) {
        watts_file_remove(collector->config->node.run_dir);
        close(collector->watts_fd);
    }
    g_clear_pointer(&collector->meters, meters_stop);
    port_reading_clear(&collector->ports);
    g_hash_table_unref(collector->steps);
    g_array_unref(collector->retired);
    g_free(collector);
}

// Where to put an error, such that only the first of a pass is kept.
static GError **first(GError **error)
{
    return *error ? NULL : error;
}

// Says whether a step with a board has begun.
static bool find_new_steps(struct collector *collector, GError **error)
{
    const char *run_dir = collector->config->node.run_dir;
    bool begun = false;
    g_autoptr(GDir) files = g_dir_open(run_dir, 0, error);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        if (!g_str_has_suffix(file, TICKET_SUFFIX) || g_hash_table_contains(collector->steps, file))
            continue;
        struct step *step = step_open(collector->config, file, first(error));
        if (step)
            g_hash_table_insert(collector->steps, g_strdup(file), step);
        begun |= step && step_has_board(step);
    }
    return begun;
}

// Says whether a step with a board has ended.
static bool refresh_steps(struct collector *collector, const GList *steps, int64_t now_ns)
{
    bool ended = false;
    for (; steps; steps = steps->next) {
        struct step *step = steps->data;
        if (step_ended(step))
            continue;
        step_refresh(step, now_ns, &collector->ports);
        ended |= step_ended(step) && step_has_board(step);
    }
    return ended;
}

static void book_energy(struct collector *collector, const GList *steps,
                        const struct harvest *harvest)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (; steps; steps = steps->next)
        g_ptr_array_add(entries, &((struct step *)steps->data)->energy);
    for (guint i = 0; i < collector->retired->len; i++)
        g_ptr_array_add(entries, &g_array_index(collector->retired, struct ledger_entry, i));

    double gpu_watts = meters_watts(collector->meters, SENSOR_NVML);
    for (enum sensor_id id = 0; id <= SENSOR_NVML; id++)
        for (guint i = 0; harvest->energy[id] && i < harvest->energy[id]->len; i++)
            ledger_book(entries, id, &g_array_index(harvest->energy[id], struct meter_reading, i),
                        gpu_watts);
}

static void share_readings(struct collector *collector, const GList *steps,
                           const struct harvest *harvest)
{
    book_energy(collector, steps, harvest);
    for (guint i = 0; harvest->ports && i < harvest->ports->len; i++) {
        const struct port_reading *reading = &g_array_index(harvest->ports, struct port_reading, i);
        for (const GList *step = steps; step; step = step->next)
            step_note_ports(step->data, reading);
    }
    if (collector->watts_fd >= 0)
        watts_file_write(collector->watts_fd, meters_power(collector->meters));
}

static void forget_retired(struct collector *collector, int64_t now_ns)
{
    double kept_seconds = 2 * collector->config->node.sample_seconds + RETIREMENT_SECONDS;
    GArray *retired = collector->retired;
    for (guint i = retired->len; i-- > 0;)
        if ((double)(now_ns - g_array_index(retired, struct ledger_entry, i).to_ns) >
            kept_seconds * 1e9)
            g_array_remove_index_fast(retired, i);
}

static bool spool_step(const struct collector *collector, struct step *step, GError **error)
{
    g_autoptr(GBytes) part = step_record(step, collector->config, error);
    return part && spool_store(collector->spool, step->name, part, error);
}

// Returns how many parts it spooled.
static unsigned finish_steps(struct collector *collector, int64_t answered_ns, int64_t now_ns,
                             GError **fault)
{
    unsigned spooled = 0;
    GHashTableIter steps;
    void *value = NULL;
    collector->awaiting_meters = false;
    for (g_hash_table_iter_init(&steps, collector->steps);
         g_hash_table_iter_next(&steps, NULL, &value);) {
        struct step *step = value;
        if (!step_ended(step))
            continue;
        if (step_has_board(step) && answered_ns < step->energy.to_ns &&
            now_ns - step->noticed_ns < METER_PATIENCE_NS) {
            collector->awaiting_meters = true;
            continue;
        }
        if (step_has_board(step) && !spool_step(collector, step, first(fault)))
            continue;
        spooled += step_has_board(step);
        ledger_entry_clear(&step->energy);
        g_array_append_val(collector->retired, step->energy);
        step_remove_files(step);
        g_hash_table_iter_remove(&steps);
    }
    return spooled;
}

// The meters are harvested before the tickets are read, so that every step that ran during a
// reading is known when it is booked.
bool collector_pass(struct collector *collector, unsigned *spooled, GError **error)
{
    GError *fault = NULL;
    struct harvest harvest = {.answered_ns = INT64_MAX};
    if (collector->meters)
        harvest = meters_harvest(collector->meters);
    if (harvest.ports)
        port_reading_set(&collector->ports, &g_array_index(harvest.ports, struct port_reading,
                                                           harvest.ports->len - 1));

    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    bool begun = find_new_steps(collector, &fault);
    if (begun && collector->meters)
        meters_poke(collector->meters);
    g_autoptr(GList) steps = g_hash_table_get_values(collector->steps);
    if (refresh_steps(collector, steps, now_ns) && collector->meters)
        meters_poke(collector->meters);
    if (collector->meters)
        share_readings(collector, steps, &harvest);

    *spooled = finish_steps(collector, harvest.answered_ns, now_ns, &fault);
    forget_retired(collector, now_ns);
    harvest_clear(&harvest);
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

double collector_due_seconds(const struct collector *collector)
{
    double sample_seconds = collector->config->node.sample_seconds;
    return collector->awaiting_meters ? MIN(AWAITING_SECONDS, sample_seconds) : sample_seconds;
}
