// SPDX-License-Identifier: GPL-2.0-or-later
// Finds a few of slurmdbd's rows by its indexes, where a scan would read them all.
#include <inttypes.h>

#include "reporter/model/job_builder.h"
#include "reporter/read/slurm/slurm_sql_private.h"
#include "schema/base/shorthand.h"

static bool add_index(void *indexes, MYSQL_ROW row, GError **error)
{
    (void)error;
    for (size_t i = 0; i < 2; i++)
        if (row[i])
            g_array_append_vals(indexes, &(uint64_t){g_ascii_strtoull(row[i], NULL, 10)}, 1);
    return true;
}

// With the other rows of those that were resized.
static bool find_rows(struct slurm_sql *sql, const char *condition, GArray *found, GError **error)
{
    g_autofree char *text = g_strdup_printf(
        "SELECT STRAIGHT_JOIN j.job_db_inx, o.job_db_inx FROM %s_job_table` j "
        "LEFT JOIN %s_job_table` o ON o.id_job = j.id_job AND o.job_db_inx != j.job_db_inx AND "
        "%d IN (o.state, j.state) WHERE %s",
        sql->prefix, sql->prefix, STATE_RESIZING, condition);
    return db_stream(sql->db, text, add_index, found, error);
}

static char *list_of(const uint64_t *indexes, size_t count)
{
    GString *text = g_string_new("j.job_db_inx IN (NULL");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, ",%" PRIu64, indexes[i]);
    return g_string_free(g_string_append_c(text, ')'), false);
}

GArray *slurm_sql_find(struct slurm_sql *sql, const struct job_query *query,
                       const struct job_choice *choice, GError **error)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GString) ends = g_string_new("(FALSE");
    EACH(const struct period, span, choice->ends)
        g_string_append_printf(ends, " OR j.time_end BETWEEN %" PRId64 " AND %" PRId64, span->start,
                               span->end - 1);
    g_string_append(ends, ") AND j.time_start > 0");
    slurm_sql_narrow(sql, query, ends);
    if (!find_rows(sql, ends->str, found, error))
        return NULL;
    for (guint i = 0; i < choice->indexes->len; i += SLURM_SQL_ROWS_AT_ONCE) {
        g_autofree char *list = list_of(&g_array_index(choice->indexes, uint64_t, i),
                                        MIN(SLURM_SQL_ROWS_AT_ONCE, choice->indexes->len - i));
        if (!find_rows(sql, list, found, error))
            return NULL;
    }
    g_array_sort(found, db_index_order);
    guint kept = 0;
    EACH(const uint64_t, index, found)
        if (kept == 0 || *index != g_array_index(found, uint64_t, kept - 1))
            g_array_index(found, uint64_t, kept++) = *index;
    return g_array_set_size(g_steal_pointer(&found), kept);
}

bool slurm_sql_scan_rows(struct slurm_sql *sql, const struct job_query *query,
                         const uint64_t *indexes, size_t count, struct job_sink sink,
                         GError **error)
{
    g_autofree char *list = list_of(indexes, count);
    g_autofree char *condition = g_strdup_printf("%s AND j.time_start > 0", list);
    return slurm_sql_read(sql, query, condition, sink, error);
}

static bool keep_job(void *copies, struct job *job, size_t count, GError **error)
{
    (void)count, (void)error;
    struct job_builder copy = job_builder_copy(job);
    g_array_append_val(copies, copy);
    return true;
}

bool slurm_sql_select(struct slurm_sql *sql, struct job_selector selector, struct job_sink sink,
                      GError **error)
{
    uint32_t id = selector.id;
    g_autofree char *condition =
        selector.array_task != NO_COMPONENT
            ? g_strdup_printf("j.id_array_job = %u AND j.id_array_task = %u", id,
                              selector.array_task)
        : selector.het_offset != NO_COMPONENT
            ? g_strdup_printf("j.het_job_id = %u AND j.het_job_offset = %u", id,
                              selector.het_offset)
            : g_strdup_printf("j.id_job = %u OR j.id_array_job = %u OR j.het_job_id = %u", id, id,
                              id);
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(struct job_builder));
    g_array_set_clear_func(copies, (GDestroyNotify)job_builder_clear);
    if (!slurm_sql_read(sql, &(struct job_query){.observer.progress = observer_ignore_progress},
                        condition, (struct job_sink){keep_job, copies}, error))
        return false;
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(struct job));
    EACH(const struct job_builder, copy, copies)
        g_array_append_val(jobs, copy->job);
    g_array_sort(jobs, job_order);
    return sink.take(sink.context, (struct job *)jobs->data, jobs->len, error);
}

bool slurm_sql_first_end(struct slurm_sql *sql, double *time, GError **error)
{
    return db_number(sql->db, time, error,
                     "SELECT MIN(time_end) FROM %s_job_table` WHERE time_end > 0", sql->prefix);
}

bool slurm_sql_count_ends(struct slurm_sql *sql, struct period ends, double *rows, GError **error)
{
    return db_number(sql->db, rows, error,
                     "SELECT COUNT(time_end) FROM %s_job_table` WHERE time_end >= %" PRId64
                     " AND time_end < %" PRId64,
                     sql->prefix, ends.start, ends.end);
}

bool slurm_sql_count_steps(struct slurm_sql *sql, uint64_t index, double *steps, GError **error)
{
    return db_number(sql->db, steps, error,
                     "SELECT COUNT(id_step) FROM %s_step_table` WHERE job_db_inx = %" PRIu64,
                     sql->prefix, index);
}

bool slurm_sql_checksum(struct slurm_sql *sql, GChecksum *checksum, GError **error)
{
    g_autoptr(MYSQL_RES) rows = db_query(
        sql->db, error,
        "SELECT CONCAT(id, ' ', usage_factor, ' ') FROM `%s`.qos_table WHERE usage_factor != 1 "
        "ORDER BY id",
        sql->config->database.slurm_name);
    for (MYSQL_ROW row; rows && (row = mysql_fetch_row(rows));)
        g_checksum_update(checksum, (const guchar *)row[0], -1);
    return rows != NULL;
}
