// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/summaries.h"

#include <inttypes.h>
#include <math.h>

#include "reporter/model/summary_json.h"

enum { COLUMN_KEY, COLUMN_SETTLED, COLUMN_VERSION, COLUMN_DETAIL, COLUMN_MEASURED };

enum { WINDOW_ROWS = 4000 };

struct summaries {
    MYSQL_RES *result;
    GHashTable *rows; // by their COLUMN_KEY
};

static struct db_value column_of(const struct summary *summary, const struct field *field)
{
    const void *member = (const char *)summary + field->offset;
    switch (field->kind) {
    case FIELD_TEXT:
        return db_text(*(const char *const *)member);
    case FIELD_FLAG:
        return db_integer(*(const bool *)member);
    case FIELD_STATUS:
        return db_text(status_name(summary->status));
    default: // a forged board can claim more ranks than their column holds
        return db_real(member == &summary->ranks && summary->ranks > UINT32_MAX
                           ? NAN
                           : *(const double *)member);
    }
}

// Most steps are not profiled, and have few of the fields. A reader takes the rest as unknown.
static json_object *without_unknowns(json_object *whole)
{
    json_object *known = json_object_new_object();
    json_object_object_foreach(whole, name, value)
    {
        if (value &&
            !(json_object_is_type(value, json_type_array) && json_object_array_length(value) == 0))
            json_object_object_add(known, name, json_object_get(value));
    }
    json_object_put(whole);
    return known;
}

bool summaries_put(struct db *db, const char *cluster, const struct job *job,
                   const struct job_step *step, const struct summary *summary, bool settled,
                   GError **error)
{
    g_autoptr(json_object) detail = without_unknowns(summary_to_json(summary));
    g_autofree char *programs = programs_write(summary->programs);
    g_autoptr(GString) sql = g_string_new(
        "REPLACE INTO summary SET cluster = ?, job_db_inx = ?, id_step = ?, step_het_comp = ?, "
        "job_id = ?, uid = ?, settled = ?, node_seconds = ?, programs = ?, "
        "detail_version = ?, detail = ?");
    const struct db_value own[] = {
        db_text(cluster),
        db_unsigned(job->db_index),
        db_integer(step->id),
        db_integer(step->component),
        db_integer(job->id),
        db_integer(job->uid),
        db_integer(settled),
        db_real(step->charge.known ? step->charge.node_seconds : NAN),
        db_text(programs),
        db_integer(SUMMARY_VERSION),
        db_text(json_object_to_json_string_ext(detail, JSON_C_TO_STRING_NOSLASHESCAPE)),
    };
    g_autoptr(GArray) values =
        g_array_append_vals(g_array_new(false, false, sizeof *own), own, G_N_ELEMENTS(own));
    for (const struct field *field = summary_fields; field->name; field++) {
        if (field->stored != IN_COLUMN)
            continue;
        struct db_value value = column_of(summary, field);
        g_array_append_val(values, value);
        g_string_append_printf(sql, ", %s = ?", field->name);
    }
    return db_execute(db, sql->str, (const struct db_value *)values->data, values->len, error);
}

bool summaries_set_account(struct db *db, const char *cluster, const struct job *job,
                           const struct job_step *step, const struct step_account *account,
                           GError **error)
{
#define X(identifier, name, ...) db_real(account->ledger.seconds[CLASS_##identifier]),
    const struct db_value values[] = {
        LEDGER_CLASSES(X) db_real(account->ledger.wasted),
        db_real(account->wasted_node_seconds),
        db_real(account->wasted_joules),
        db_real(step->charge.node_seconds),
        db_text(account->application),
        db_text(account->motif),
        db_text(account->area),
        db_text(cluster),
        db_unsigned(job->db_index),
        db_integer(step->id),
        db_integer(step->component),
    };
#undef X
#define X(identifier, name, ...) "ledger_" #name " = ?, "
    return db_execute(
        db,
        "UPDATE summary SET " LEDGER_CLASSES(
            X) "ledger_wasted = ?, "
               "wasted_node_seconds = ?, wasted_joules = ?, node_seconds = ?, "
               "application = ?, motif = ?, area = ? WHERE cluster = ? AND job_db_inx = ? "
               "AND id_step = ? AND step_het_comp = ?",
        values, G_N_ELEMENTS(values), error);
#undef X
}

static struct summaries *fetch(struct db *db, const char *cluster, const char *indexes, bool detail,
                               GError **error)
{
#define X(name, ...) ", " #name
    const char *figures = LEDGER_FIGURES(X);
#undef X
    MYSQL_RES *result =
        db_query(db, error,
                 "SELECT CONCAT_WS(' ', job_db_inx, job_id, id_step, step_het_comp), settled, "
                 "detail_version, %s, executable, lost_share, energy_joules, mean_node_watts, "
                 "energy_simulated, elapsed_seconds, ranks, programs%s FROM summary "
                 "WHERE cluster = %s AND job_db_inx %s",
                 detail ? "detail" : "NULL", figures, db_quote(db, cluster), indexes);
    if (!result)
        return NULL;

    struct summaries *summaries = g_new(struct summaries, 1);
    *summaries = (struct summaries){result, g_hash_table_new(g_str_hash, g_str_equal)};
    for (MYSQL_ROW row; (row = mysql_fetch_row(result));)
        g_hash_table_insert(summaries->rows, row[COLUMN_KEY], row);
    return summaries;
}

struct summaries *summaries_fetch_rows(struct db *db, const char *cluster, const uint64_t *indexes,
                                       size_t count, bool detail, GError **error)
{
    g_autoptr(GString) list = g_string_new("IN (NULL");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(list, ",%" PRIu64, indexes[i]);
    return fetch(db, cluster, g_string_append_c(list, ')')->str, detail, error);
}

struct summaries *summaries_fetch(struct db *db, const char *cluster, const struct job *jobs,
                                  size_t count, bool detail, GError **error)
{
    g_autoptr(GArray) indexes = g_array_new(false, false, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        g_array_append_val(indexes, jobs[i].db_index);
    return summaries_fetch_rows(db, cluster, (const uint64_t *)indexes->data, count, detail, error);
}

struct summaries *summaries_fetch_from(struct db *db, const char *cluster, uint64_t first,
                                       uint64_t *last, GError **error)
{
    g_autoptr(MYSQL_RES) end =
        db_query(db, error,
                 "SELECT job_db_inx FROM summary WHERE cluster = %s AND job_db_inx >= %" PRIu64
                 " ORDER BY job_db_inx LIMIT 1 OFFSET %d",
                 db_quote(db, cluster), first, WINDOW_ROWS);
    if (!end)
        return NULL;
    MYSQL_ROW row = mysql_fetch_row(end);
    *last = row ? g_ascii_strtoull(row[0], NULL, 10) : UINT64_MAX;
    g_autofree char *indexes = g_strdup_printf("BETWEEN %" PRIu64 " AND %" PRIu64, first, *last);
    return fetch(db, cluster, indexes, false, error);
}

void summaries_free(struct summaries *summaries)
{
    g_hash_table_unref(summaries->rows);
    mysql_free_result(summaries->result);
    g_free(summaries);
}

static MYSQL_ROW find_row(const struct summaries *summaries, const struct job *job,
                          const struct job_step *step)
{
    char key[64];
    g_snprintf(key, sizeof key, "%" PRIu64 " %u %d %u", job->db_index, job->id, step->id,
               step->component);
    return g_hash_table_lookup(summaries->rows, key);
}

bool summaries_settled(const struct summaries *summaries, const struct job *job,
                       const struct job_step *step)
{
    MYSQL_ROW row = find_row(summaries, job, step);
    return row && row[COLUMN_SETTLED][0] == '1';
}

static double number_or_nan(const char *text)
{
    return text ? g_ascii_strtod(text, NULL) : NAN;
}

static struct measured measured_of(char *const *columns)
{
    struct measured measured = {.executable = columns[0],
                                .lost_share = number_or_nan(columns[1]),
                                .joules = number_or_nan(columns[2]),
                                .node_watts = number_or_nan(columns[3]),
                                .simulated = columns[4] && columns[4][0] == '1',
                                .seconds = number_or_nan(columns[5]),
                                .ranks = number_or_nan(columns[6]),
                                .programs = columns[7],
                                .summarised = true};
    columns += 8;
#define X(name, ...) measured.name = number_or_nan(*columns++);
    LEDGER_FIGURES(X)
#undef X
    return measured;
}

void summaries_attach(const struct summaries *summaries, struct job *job)
{
    for (size_t i = 0; i < job->step_count; i++) {
        MYSQL_ROW row = find_row(summaries, job, &job->steps[i]);
        if (row)
            job->steps[i].measured = measured_of(row + COLUMN_MEASURED);
    }
}

bool summaries_detail(const struct summaries *summaries, const struct job *job,
                      const struct job_step *step, struct summary **summary, GError **error)
{
    MYSQL_ROW row = find_row(summaries, job, step);
    *summary = NULL;
    if (!row)
        return true;
    if (number_or_nan(row[COLUMN_VERSION]) > SUMMARY_VERSION)
        return FAIL_AS(error, ERROR_UNSUPPORTED,
                       "job %u has a summary of version %s; this workviz reads up to %d", job->id,
                       row[COLUMN_VERSION], SUMMARY_VERSION);
    *summary = summary_from_json(row[COLUMN_DETAIL]);
    return *summary || FAIL_AS(error, ERROR_DAMAGED, "job %u has a damaged summary", job->id);
}

struct summary *summaries_load(struct db *db, const char *cluster, const struct job *job,
                               const struct job_step *step, GError **error)
{
    g_autofree char *key =
        g_strdup_printf("= %" PRIu64 " AND id_step = %d", job->db_index, step->id);
    struct summaries *row = fetch(db, cluster, key, true, error);
    struct summary *summary = NULL;
    if (row && summaries_detail(row, job, step, &summary, error) && !summary)
        error_set(error, "a summary of job %u was deleted while it was read", job->id);
    g_clear_pointer(&row, summaries_free);
    return summary;
}
