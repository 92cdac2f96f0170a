// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/parts.h"

#include <inttypes.h>

static void clear_stored_part(void *stored)
{
    g_free(((struct stored_part *)stored)->node);
}

static int64_t integer(const char *text)
{
    return g_ascii_strtoll(text, NULL, 10);
}

GArray *parts_list(struct db *db, const char *cluster, uint32_t first_job_id, unsigned most_jobs,
                   GError **error)
{
    // Two ranges of the index. As one query, the server would read the whole backlog each time.
    g_autofree char *usable = g_strdup_printf("FROM part FORCE INDEX (by_job) WHERE cluster = %s "
                                              "AND state != 'aside' AND job_id >= %" PRIu32,
                                              db_quote(db, cluster), first_job_id);
    double last_job_id = 0;
    if (!db_number(db, &last_job_id, error,
                   "SELECT IFNULL(MAX(job_id), 0) FROM (SELECT DISTINCT job_id %s ORDER BY job_id "
                   "LIMIT %u) AS jobs",
                   usable, most_jobs))
        return NULL;
    g_autoptr(MYSQL_RES) rows =
        db_query(db, error,
                 "SELECT id, job_id, step_id, uid, node, opened_ns DIV 1000000000, "
                 "UNIX_TIMESTAMP() - UNIX_TIMESTAMP(received), state = 'kept' "
                 "%s AND job_id <= %.0f ORDER BY job_id, id",
                 usable, last_job_id);
    if (!rows)
        return NULL;

    GArray *parts = g_array_new(false, false, sizeof(struct stored_part));
    g_array_set_clear_func(parts, clear_stored_part);
    for (MYSQL_ROW row; (row = mysql_fetch_row(rows));) {
        struct stored_part stored = {
            .id = (uint64_t)integer(row[0]),
            .job_id = (uint32_t)integer(row[1]),
            .step_id = (int32_t)integer(row[2]),
            .uid = (uint32_t)integer(row[3]),
            .node = g_strdup(row[4]),
            .opened = integer(row[5]),
            .age_seconds = (double)integer(row[6]),
            .idle_seconds = (double)integer(row[6]),
            .kept = integer(row[7]),
        };
        g_array_append_val(parts, stored);
    }
    return parts;
}

struct part *parts_load(struct db *db, struct stored_part *stored, bool *damaged, GError **error)
{
    *damaged = false;
    g_autoptr(MYSQL_RES) rows =
        db_query(db, error, "SELECT body FROM part WHERE id = %" PRIu64, stored->id);
    if (!rows)
        return NULL;
    MYSQL_ROW row = mysql_fetch_row(rows);
    if (!row) {
        error_set(error, "part %" PRIu64 " was deleted during the merge", stored->id);
        return NULL;
    }
    g_autoptr(Part) part = (stored->accepted ? part_decode_quickly : part_decode)(
        row[0], mysql_fetch_lengths(rows)[0], error);
    stored->accepted = part != NULL;
    // The columns chose the step, so they must be the body's own.
    *damaged = !part || part->job_id != stored->job_id || part->step_id != stored->step_id ||
               part->uid != stored->uid || strcmp(part->node, stored->node) != 0;
    if (part && *damaged)
        error_set(error, "damaged part: it is not of the step that its row names");
    return *damaged ? NULL : g_steal_pointer(&part);
}

// By the key alone: a scan would wait for rows that another thread holds. In slices, as a batch's
// ids could pass the server's limit on a statement.
static bool change(struct db *db, const char *statement, const GPtrArray *parts, GError **error)
{
    enum { IDS_AT_ONCE = 10000 };
    for (guint first = 0; first < parts->len; first += IDS_AT_ONCE) {
        g_autoptr(GString) ids = g_string_new("NULL");
        for (guint i = first; i < MIN(first + IDS_AT_ONCE, parts->len); i++)
            g_string_append_printf(ids, ",%" PRIu64,
                                   ((const struct stored_part *)parts->pdata[i])->id);
        if (!db_run(db, error, "%s WHERE id IN (%s)", statement, ids->str))
            return false;
    }
    return true;
}

bool parts_drop(struct db *db, const GPtrArray *parts, GError **error)
{
    return change(db, "DELETE part FROM part FORCE INDEX (PRIMARY)", parts, error);
}

bool parts_keep(struct db *db, const GPtrArray *parts, GError **error)
{
    return change(db, "UPDATE part FORCE INDEX (PRIMARY) SET state = 'kept', note = NULL", parts,
                  error);
}

void parts_note_failure(struct db *db, const GPtrArray *parts, const char *cause)
{
    g_autofree char *statement =
        g_strconcat("UPDATE part FORCE INDEX (PRIMARY) SET note = ", db_quote(db, cause), NULL);
    change(db, statement, parts, NULL);
}

bool parts_bring_back(struct db *db, const char *cluster, GError **error)
{
    return db_run(
        db, error,
        "UPDATE part SET state = 'new', note = NULL WHERE cluster = %s AND state = 'aside'",
        db_quote(db, cluster));
}

bool parts_set_aside(struct db *db, const struct stored_part *stored, const char *note,
                     GError **error)
{
    return db_run(db, error, "UPDATE part SET state = 'aside', note = %s WHERE id = %" PRIu64,
                  db_quote(db, note), stored->id);
}
