// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/checkpoint.h"

#include <unistd.h>

#include "schema/base/file.h"
#include "schema/sensors/sysfs.h"

#define CHECKPOINT_FILE "checkpoint"

enum { CHECKPOINT_VERSION = 2, MOST_BYTES = 1 << 28, NAME_BYTES = 64 };

// The file has this, the samples, and for each step a record, its sums, intervals and ports.
struct header {
    uint64_t version;
    uint64_t sizes[3];
    struct sysfs_line boot_id; // for which the monotonic times hold
};

struct record {
    char name[NAME_BYTES];
    char sensors[SENSOR_COUNT][NAME_BYTES / 4]; // empty for one that has no sum
    int64_t seen_ns;
    int64_t ports_ns;
    double held_ns;
    int64_t held_until_ns;
    uint32_t interval_count;
    uint32_t port_count;
    struct use_so_far use;
};

static const struct header *own_header(void)
{
    static struct header header = {
        CHECKPOINT_VERSION,
        {sizeof(struct sample), sizeof(struct energy_sum), sizeof(struct port)},
        {""}};
    if (!header.boot_id.text[0])
        header.boot_id = sysfs_line(NULL, "/proc/sys/kernel/random/boot_id", NULL);
    return &header;
}

static void put(GByteArray *bytes, const void *data, size_t size)
{
    g_byte_array_append(bytes, data, (guint)size);
}

static void put_step(GByteArray *bytes, const struct step *step)
{
    struct energy_sum *const *sums = step->energy.sums;
    const GArray *intervals = step->suspension.intervals;
    const GArray *ports = step->first_ports.ports;
    struct record record = {.seen_ns = step->seen_ns,
                            step->first_ports.at_ns,
                            step->energy.held_ns,
                            step->energy.held_until_ns,
                            intervals->len,
                            ports ? ports->len : 0,
                            step->use.so_far};
    g_strlcpy(record.name, step->name, sizeof record.name);
    for (int id = 0; id < SENSOR_COUNT; id++)
        g_strlcpy(record.sensors[id], sums[id] ? sums[id]->facts.name : "", sizeof *record.sensors);
    put(bytes, &record, sizeof record);
    for (int id = 0; id < SENSOR_COUNT; id++)
        if (sums[id])
            put(bytes, sums[id], sizeof(struct energy_sum));
    put(bytes, intervals->data, intervals->len * sizeof(struct interval));
    if (ports)
        put(bytes, ports->data, ports->len * sizeof(struct port));
}

bool checkpoint_save(const char *run_dir, const struct sample samples[SENSOR_COUNT],
                     const GList *steps, GError **error)
{
    g_autofree char *path = g_build_filename(run_dir, CHECKPOINT_FILE, NULL);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put(bytes, own_header(), sizeof(struct header));
    put(bytes, samples, SENSOR_COUNT * sizeof *samples);
    guint empty = bytes->len;
    for (; steps; steps = steps->next)
        if (step_is_recorded(steps->data))
            put_step(bytes, steps->data);
    if (bytes->len > empty)
        return file_write(path, bytes->data, bytes->len, error);
    unlink(path);
    return true;
}

struct cursor {
    const char *at;
    size_t left;
};

// NULL if so much is not left.
static const void *take(struct cursor *cursor, size_t size)
{
    if (size > cursor->left) {
        cursor->left = 0;
        return NULL;
    }
    cursor->at += size;
    cursor->left -= size;
    return cursor->at - size;
}

static void take_step(struct cursor *cursor, const struct record *record, GHashTable *steps)
{
    g_autofree char *file = g_strdup_printf("%.*s" TICKET_SUFFIX, NAME_BYTES, record->name);
    struct step *step = g_hash_table_lookup(steps, file);
    for (int id = 0; id < SENSOR_COUNT; id++) {
        const struct energy_sum *sum = record->sensors[id][0] ? take(cursor, sizeof *sum) : NULL;
        if (!sum || !step)
            continue;
        g_autofree char *name = g_strndup(record->sensors[id], sizeof *record->sensors);
        step->energy.sums[id] = g_memdup2(sum, sizeof *sum);
        step->energy.sums[id]->facts.name = g_intern_string(name);
    }
    const void *intervals = take(cursor, record->interval_count * sizeof(struct interval));
    const void *ports = take(cursor, record->port_count * sizeof(struct port));
    if (!step || !intervals || !ports)
        return;
    step->seen_ns = record->seen_ns;
    step->use.so_far = record->use;
    step->energy.held_ns = record->held_ns;
    step->energy.held_until_ns = record->held_until_ns;
    g_array_append_vals(step->suspension.intervals, intervals, record->interval_count);
    if (record->ports_ns)
        step->first_ports = (struct port_reading){
            record->ports_ns, true,
            g_array_append_vals(g_array_new(false, false, sizeof(struct port)), ports,
                                record->port_count)};
}

void checkpoint_load(const char *run_dir, struct sample samples[SENSOR_COUNT], GHashTable *steps)
{
    struct cursor cursor = {0};
    g_autofree char *path = g_build_filename(run_dir, CHECKPOINT_FILE, NULL);
    g_autofree char *bytes = file_read_regular(path, MOST_BYTES, &cursor.left, NULL);
    cursor.at = bytes;
    const struct header *header = take(&cursor, sizeof *header);
    const struct sample *saved = take(&cursor, SENSOR_COUNT * sizeof *samples);
    if (!header || !saved || memcmp(header, own_header(), sizeof *header) != 0)
        return;
    memcpy(samples, saved, SENSOR_COUNT * sizeof *samples);
    for (const struct record *record; (record = take(&cursor, sizeof *record));)
        take_step(&cursor, record, steps);
}
