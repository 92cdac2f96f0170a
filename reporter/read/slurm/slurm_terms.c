// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/slurm_terms.h"

#include <glib-unix.h>
#include <math.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdlib.h>

#include "reporter/model/job.h"

// Well above any machine's year, and well below Slurm's NO_VAL64.
#define MOST_JOULES 1e16

double tres_count(const char *tres, uint32_t id, double absent)
{
    while (tres && *tres) {
        char *end = NULL;
        tres += *tres == ',';
        if (strtoul(tres, &end, 10) == id && *end == '=')
            return (double)strtoull(end + 1, NULL, 10);
        tres = strchr(end, ',');
    }
    return absent;
}

void gpu_tres_add(struct gpu_tres *gpus, uint32_t id, const char *type, const char *name)
{
    if (g_strcmp0(type, "gres") != 0 || !name)
        return;
    if (strcmp(name, "gpu") == 0)
        gpus->any_type = id;
    if (!g_str_has_prefix(name, "gpu:"))
        return;
    if (!gpus->types)
        gpus->types = g_array_new(false, false, sizeof id);
    g_array_append_val(gpus->types, id);
}

void gpu_tres_clear(struct gpu_tres *gpus)
{
    g_clear_pointer(&gpus->types, g_array_unref);
}

double gpu_tres_count(const struct gpu_tres *gpus, const char *tres)
{
    double count = gpus->any_type ? tres_count(tres, gpus->any_type, 0) : NAN;
    if (count > 0 || !gpus->types)
        return count;
    count = 0;
    for (guint i = 0; i < gpus->types->len; i++)
        count += tres_count(tres, g_array_index(gpus->types, uint32_t, i), 0);
    return count;
}

int64_t slurm_row_start(int64_t submit, int64_t start, int64_t end)
{
    return start != 0 && submit > start && (end == 0 || submit <= end) ? submit : start;
}

const char *slurm_job_label(uint32_t array_id, uint32_t array_task, uint32_t leader_id,
                            uint32_t offset, GStringChunk *strings)
{
    char text[32];
    if (array_id != 0 && array_task < NO_COMPONENT)
        g_snprintf(text, sizeof text, "%u_%u", array_id, array_task);
    else if (leader_id != 0 && leader_id < NO_COMPONENT && offset < NO_COMPONENT)
        g_snprintf(text, sizeof text, "%u+%u", leader_id, offset);
    else
        return NULL;
    return g_string_chunk_insert(strings, text);
}

void slurm_set_usage(struct allocation *step, double cpu_seconds, const char *usage)
{
    const double most = 0x1p62; // below Slurm's NO_VAL64
    double polled_ms = tres_count(usage, TRES_CPU, NAN);
    double bytes = tres_count(usage, TRES_MEMORY, NAN);
    allocation_set_cpu(step, cpu_seconds < NO_COMPONENT ? cpu_seconds : NAN,
                       polled_ms < most ? polled_ms / 1000 : NAN);
    step->memory_bytes = bytes < most ? bytes : NAN;
}

double slurm_billing(const char *tres, double usage_factor)
{
    return tres_count(tres, TRES_BILLING, 0) *
           (usage_factor >= 0 && usage_factor < NO_COMPONENT ? usage_factor : 1);
}

double slurm_limit_seconds(uint32_t minutes)
{
    return minutes < NO_COMPONENT ? minutes * 60.0 : 0;
}

double slurm_joules(double reported)
{
    return reported > 0 && reported <= MOST_JOULES ? reported : NAN;
}

const char *slurm_state_name(uint32_t state)
{
    static const char *const names[] = {
        "PENDING", "RUNNING",   "SUSPENDED", "COMPLETED", "CANCELLED", "FAILED",
        "TIMEOUT", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE",  "OUT_OF_MEMORY",
    };
    if (state & 0x400)
        return "REQUEUED";
    if (state & 0x2000)
        return RESIZING;
    if (state & 0x80000)
        return "REVOKED";
    return (state & 0xff) < G_N_ELEMENTS(names) ? names[state & 0xff] : NULL;
}

GHashTable *user_names_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

bool user_id(const char *name, uint32_t *uid)
{
    g_autofree struct passwd *entry = name ? g_unix_get_passwd_entry(name, NULL) : NULL;
    *uid = entry ? entry->pw_uid : 0;
    return entry != NULL;
}

const char *user_name(GHashTable *known, uint32_t uid)
{
    char *name = g_hash_table_lookup(known, GUINT_TO_POINTER(uid));
    if (!name) {
        char texts[16 * 1024];
        struct passwd room;
        struct passwd *entry = NULL;
        getpwuid_r(uid, &room, texts, sizeof texts, &entry);
        name = entry ? g_strdup(entry->pw_name) : g_strdup_printf("%u", uid);
        g_hash_table_insert(known, GUINT_TO_POINTER(uid), name);
    }
    return name;
}

const char *slurm_frequency_name(uint32_t frequency, GStringChunk *strings)
{
    static const char *const names[] = {"Low", "Medium", "High", "Highm1"};
    if (frequency - 0x80000001 < G_N_ELEMENTS(names))
        return names[frequency - 0x80000001];
    if (frequency == 0 || frequency >= 0x80000000)
        return NULL;

    bool giga = frequency >= 1000000;
    uint32_t unit = giga ? 1000000 : 1000;
    char text[32];
    g_snprintf(text, sizeof text, "%.*f%c", frequency % unit ? 2 : 0, (double)frequency / unit,
               giga ? 'G' : 'M');
    return g_string_chunk_insert_const(strings, text);
}
