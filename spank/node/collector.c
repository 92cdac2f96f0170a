// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/collector.h"

#include "schema/clock.h"
#include "spank/node/spool.h"
#include "spank/node/step.h"

struct collector {
    const struct config *config;
    struct sensor *sensor;
    int64_t sampled_ns;
    GHashTable *steps; // by their ticket's file name
};

static void free_step(void *step)
{
    step_free(step);
}

struct collector *collector_new(const struct config *config)
{
    struct collector *collector = g_new(struct collector, 1);
    *collector = (struct collector){
        .config = config,
        .sensor = sensor_open(config->node.sysfs_root),
        .steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_step),
    };
    return collector;
}

void collector_free(struct collector *collector)
{
    g_clear_pointer(&collector->sensor, sensor_close);
    g_hash_table_unref(collector->steps);
    g_free(collector);
}

// Where to put an error, such that only the first of a pass is kept.
static GError **first(GError **error)
{
    return *error ? NULL : error;
}

static void find_new_steps(struct collector *collector, GError **error)
{
    const char *run_dir = collector->config->node.run_dir;
    g_autoptr(GDir) files = g_dir_open(run_dir, 0, error);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        if (!g_str_has_suffix(file, TICKET_SUFFIX) || g_hash_table_contains(collector->steps, file))
            continue;
        struct step *step = step_open(run_dir, file, first(error));
        if (step)
            g_hash_table_insert(collector->steps, g_strdup(file), step);
    }
}

static bool spool_step(const struct collector *collector, const struct step *step, GError **error)
{
    g_autoptr(GBytes) part = step_record(step, collector->config, collector->sensor, error);
    return part && spool_add(collector->config->node.spool_dir, step->name, part, error);
}

bool collector_pass(struct collector *collector, unsigned *spooled, GError **error)
{
    GError *fault = NULL;
    int64_t from_ns = collector->sampled_ns;
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t microjoules = 0;
    bool known =
        collector->sensor && sensor_read(collector->sensor, now_ns - from_ns, &microjoules);
    collector->sampled_ns = now_ns;
    find_new_steps(collector, &fault);

    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    GHashTableIter steps;
    void *value = NULL;
    for (g_hash_table_iter_init(&steps, collector->steps);
         g_hash_table_iter_next(&steps, NULL, &value);) {
        struct step *step = value;
        step_refresh(step, now_ns);
        g_ptr_array_add(entries, &step->energy);
    }
    if (known)
        ledger_book((struct ledger_entry **)entries->pdata, entries->len, from_ns, now_ns,
                    microjoules);

    *spooled = 0;
    for (g_hash_table_iter_init(&steps, collector->steps);
         g_hash_table_iter_next(&steps, NULL, &value);) {
        const struct step *step = value;
        bool has_board = step->ticket.slot_count > 0;
        // One that ended after the sensors were read waits for the next reading.
        if (step->energy.to_ns > now_ns ||
            (has_board && !spool_step(collector, step, first(&fault))))
            continue;
        *spooled += has_board;
        step_remove_files(step);
        g_hash_table_iter_remove(&steps);
    }

    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}
