// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/slurm_sql.h"

#include <inttypes.h>

#include "reporter/model/job_builder.h"
#include "reporter/read/slurm/slurm_sql_private.h"

enum { PROGRESS_ROWS = 1 << 16 };

// A step that runs in the period may belong to a row that a resize ended this long before.
enum { RESIZED_BEFORE_SECONDS = 92 * DAY_SECONDS };

// Jobs and steps have these, in this order.
#define ALLOCATION_COLUMNS(table, name)                                                  \
    table "." name ", " table ".state, " table ".time_start, " table ".time_end, " table \
          ".time_suspended, " table ".nodes_alloc, " table ".tres_alloc"
enum { AT_NAME, AT_STATE, AT_START, AT_END, AT_SUSPENDED, AT_NODES, AT_TRES, ALLOCATION_COUNT };

#define JOB_COLUMNS                                                                       \
    "j.job_db_inx, j.id_job, j.id_user, j.id_assoc, j.account, j.`partition`, j.id_qos, " \
    "j.id_array_job, j.id_array_task, j.het_job_id, j.het_job_offset, "                   \
    "j.time_submit, j.time_eligible, j.cpus_req, j.timelimit, " ALLOCATION_COLUMNS("j",   \
                                                                                   "job_name")
#define USAGE_COLUMNS \
    ", (s.user_sec + s.sys_sec) * 1e6 + s.user_usec + s.sys_usec, s.tres_usage_in_tot"

// The nodes of a step matter only if it has some of its job's, and lists can be long.
#define STEP_COLUMNS                                                             \
    "s.id_step, s.step_het_comp, s.task_cnt, s.consumed_energy, s.req_cpufreq, " \
    "IF(s.nodes_alloc < j.nodes_alloc, s.nodelist, NULL), " ALLOCATION_COLUMNS("s", "step_name")
enum {
    AT_INDEX,
    AT_JOB_ID,
    AT_UID,
    AT_ASSOCIATION,
    AT_ACCOUNT,
    AT_PARTITION,
    AT_QOS,
    AT_ARRAY_ID,
    AT_ARRAY_TASK,
    AT_LEADER_ID,
    AT_OFFSET,
    AT_SUBMIT,
    AT_ELIGIBLE,
    AT_ASKED_CPUS,
    AT_LIMIT,
    AT_JOB,
    AT_STEP_ID = AT_JOB + ALLOCATION_COUNT,
    AT_COMPONENT,
    AT_TASKS,
    AT_ENERGY,
    AT_FREQUENCY,
    AT_NODE_LIST,
    AT_STEP,
    AT_CPU_MICROSECONDS = AT_STEP + ALLOCATION_COUNT,
    AT_USAGE,
};

enum { ASSOCIATION_USER = 1, ASSOCIATION_ACCOUNT, ASSOCIATION_PARENT };

static int64_t integer(const char *text)
{
    bool negative = *text == '-';
    uint64_t value = 0;
    for (text += negative; *text; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    return (int64_t)(negative ? -value : value);
}

static const char *filled(const char *text)
{
    return text && text[0] ? text : NULL;
}

static bool load_lookup(struct lookup *lookup, MYSQL_RES *result)
{
    *lookup = (struct lookup){result, g_hash_table_new(g_str_hash, g_str_equal)};
    for (MYSQL_ROW row; result && (row = mysql_fetch_row(result));)
        g_hash_table_insert(lookup->rows, row[0], row);
    return result != NULL;
}

static const char *look_up(const struct lookup *lookup, const char *id, int column)
{
    MYSQL_ROW row = g_hash_table_lookup(lookup->rows, id);
    return row ? filled(row[column]) : NULL;
}

static void clear_lookup(struct lookup *lookup)
{
    g_clear_pointer(&lookup->rows, g_hash_table_unref);
    g_clear_pointer(&lookup->result, mysql_free_result);
}

static bool load_names(struct slurm_sql *sql, GError **error)
{
    const char *database = sql->config->database.slurm_name;
    if (!load_lookup(&sql->associations,
                     db_query(sql->db, error,
                              "SELECT id_assoc, user, acct, parent_acct FROM %s_assoc_table`",
                              sql->prefix)) ||
        !load_lookup(&sql->qos,
                     db_query(sql->db, error, "SELECT id, name, usage_factor FROM `%s`.qos_table",
                              database)))
        return false;
    g_autoptr(MYSQL_RES) tres =
        db_query(sql->db, error, "SELECT id, type, name FROM `%s`.tres_table", database);
    for (MYSQL_ROW row; tres && (row = mysql_fetch_row(tres));)
        gpu_tres_add(&sql->gpus, (uint32_t)integer(row[0]), row[1], row[2]);
    return tres != NULL;
}

struct slurm_sql *slurm_sql_open(struct db *db, const struct config *config, GError **error)
{
    g_autoptr(GString) cluster = g_string_new(config->cluster);
    g_string_replace(cluster, "`", "``", 0);
    struct slurm_sql *sql = g_new(struct slurm_sql, 1);
    *sql = (struct slurm_sql){
        db, config, g_strdup_printf("`%s`.`%s", config->database.slurm_name, cluster->str),
        .user_names = user_names_new(), .strings = g_string_chunk_new(256)};
    if (load_names(sql, error))
        return sql;
    slurm_sql_close(sql);
    return NULL;
}

void slurm_sql_close(struct slurm_sql *sql)
{
    clear_lookup(&sql->associations);
    clear_lookup(&sql->qos);
    g_string_chunk_free(sql->strings);
    gpu_tres_clear(&sql->gpus);
    g_hash_table_unref(sql->user_names);
    g_free(sql->prefix);
    g_free(sql);
}

void slurm_sql_account_tree(const struct slurm_sql *sql, GHashTable *parents)
{
    g_autoptr(GList) rows = g_hash_table_get_values(sql->associations.rows);
    for (const GList *item = rows; item; item = item->next) {
        MYSQL_ROW row = item->data;
        if (!filled(row[ASSOCIATION_USER]))
            g_hash_table_insert(parents, g_strdup(row[ASSOCIATION_ACCOUNT]),
                                g_strdup(filled(row[ASSOCIATION_PARENT])));
    }
}

struct scan {
    struct slurm_sql *sql;
    const struct job_query *query;
    struct job_builder *builder;
    GStringChunk *labels;
    int64_t now;
    size_t rows;
    uint32_t frequency; // the last one met, and its name
    const char *frequency_name;
};

static struct allocation allocation_of(const struct scan *scan, MYSQL_ROW columns)
{
    return (struct allocation){
        .name = columns[AT_NAME],
        .state = slurm_state_name((uint32_t)integer(columns[AT_STATE])),
        .start = integer(columns[AT_START]),
        .end = integer(columns[AT_END]),
        .suspended_seconds = (double)integer(columns[AT_SUSPENDED]),
        .nodes = (double)integer(columns[AT_NODES]),
        .cpus = tres_count(columns[AT_TRES], TRES_CPU, NAN),
        .gpus = gpu_tres_count(&scan->sql->gpus, columns[AT_TRES]),
    };
}

static struct job job_of(const struct scan *scan, MYSQL_ROW row)
{
    const struct slurm_sql *sql = scan->sql;
    const char *factor = look_up(&sql->qos, row[AT_QOS], 2);
    struct job job = {
        .id = (uint32_t)integer(row[AT_JOB_ID]),
        .db_index = (uint64_t)integer(row[AT_INDEX]),
        .uid = (uint32_t)integer(row[AT_UID]),
        .user = look_up(&sql->associations, row[AT_ASSOCIATION], ASSOCIATION_USER),
        .account = filled(row[AT_ACCOUNT]),
        .partition = filled(row[AT_PARTITION]),
        .qos = look_up(&sql->qos, row[AT_QOS], 1),
        .eligible = integer(row[AT_ELIGIBLE]),
        .billing = slurm_billing(row[AT_JOB + AT_TRES], factor ? g_ascii_strtod(factor, NULL) : 1),
        .allocation = allocation_of(scan, row + AT_JOB),
        .asked_cpus = (double)integer(row[AT_ASKED_CPUS]),
        .limit_seconds = slurm_limit_seconds((uint32_t)integer(row[AT_LIMIT])),
        .shape = UNKNOWN_SHAPE,
    };
    g_string_chunk_clear(scan->labels);
    job.label = slurm_job_label(
        (uint32_t)integer(row[AT_ARRAY_ID]), (uint32_t)integer(row[AT_ARRAY_TASK]),
        (uint32_t)integer(row[AT_LEADER_ID]), (uint32_t)integer(row[AT_OFFSET]), scan->labels);
    job.allocation.start =
        slurm_row_start(integer(row[AT_SUBMIT]), job.allocation.start, job.allocation.end);
    job.allocation.joules = slurm_joules(tres_count(row[AT_JOB + AT_TRES], TRES_ENERGY, NAN));
    job.allocation.memory_bytes = tres_count(row[AT_JOB + AT_TRES], TRES_MEMORY, NAN) * 0x1p20;
    if (!job.user)
        job.user = user_name(sql->user_names, job.uid);
    if (!job.account)
        job.account = look_up(&sql->associations, row[AT_ASSOCIATION], ASSOCIATION_ACCOUNT);
    return job;
}

static struct job_step step_of(struct scan *scan, MYSQL_ROW row)
{
    const struct allocation *job = &scan->builder->job.allocation;
    uint32_t frequency = (uint32_t)integer(row[AT_FREQUENCY]);
    if (frequency != scan->frequency)
        scan->frequency_name = slurm_frequency_name(frequency, scan->sql->strings);
    scan->frequency = frequency;

    struct job_step step = {
        .id = (int32_t)integer(row[AT_STEP_ID]),
        .component = (uint32_t)integer(row[AT_COMPONENT]),
        .node_list = row[AT_NODE_LIST],
        .tasks = (double)integer(row[AT_TASKS]),
        .allocation = allocation_of(scan, row + AT_STEP),
        .measured = nothing_measured,
    };
    step.allocation.cpu_frequency = scan->frequency_name;
    step.allocation.joules = slurm_joules((double)(uint64_t)integer(row[AT_ENERGY]));
    if (!scan->query->skips_ledger)
        slurm_set_usage(&step.allocation, g_ascii_strtod(row[AT_CPU_MICROSECONDS], NULL) / 1e6,
                        row[AT_USAGE]);
    if (step.allocation.nodes == 0)
        step.allocation.nodes = tres_count(row[AT_STEP + AT_TRES], TRES_NODE, NAN);
    if (step.allocation.end == 0 && job->end != 0) {
        step.allocation.end = job->end;
        step.allocation.state = job->state;
    }
    return step;
}

static bool take_row(void *context, MYSQL_ROW row, GError **error)
{
    struct scan *scan = context;
    struct job_builder *builder = scan->builder;
    if (!builder->open || builder->job.db_index != (uint64_t)integer(row[AT_INDEX])) {
        struct job job = job_of(scan, row);
        if (!job_builder_start(builder, &job, error))
            return false;
    }
    if (row[AT_STEP_ID]) {
        struct job_step step = step_of(scan, row);
        job_builder_add(builder, &step);
    }
    struct period period = scan->query->period;
    if (++scan->rows % PROGRESS_ROWS == 0)
        scan->query->observer.progress(scan->query->observer.context,
                                       (double)(builder->job.allocation.start - period.start) /
                                           (double)(MIN(period.end, scan->now) - period.start));
    return true;
}

void slurm_sql_narrow(const struct slurm_sql *sql, const struct job_query *query, GString *text)
{
    g_string_append_printf(text, " AND j.time_start < %" PRId64, query->period.end);
    uint32_t uid = 0;
    if (user_id(query->user, &uid))
        g_string_append_printf(text, " AND j.id_user = %u", uid);
    if (query->accounts) {
        g_string_append(text, " AND IFNULL(j.account, '') IN (''");
        for (guint i = 0; i < query->accounts->len; i++)
            g_string_append_printf(text, ", %s", db_quote(sql->db, query->accounts->pdata[i]));
        g_string_append_c(text, ')');
    }
}

bool slurm_sql_scan(struct slurm_sql *sql, const struct job_query *query, struct job_sink sink,
                    GError **error)
{
    g_autoptr(GString) condition = g_string_new(NULL);
    g_string_printf(condition,
                    "j.time_start > 0 AND (j.time_end = 0 OR j.time_end >= %" PRId64
                    " OR (j.state = %d AND j.time_end >= %" PRId64 "))",
                    query->period.start, STATE_RESIZING,
                    query->period.start - RESIZED_BEFORE_SECONDS);
    slurm_sql_narrow(sql, query, condition);
    return slurm_sql_read(sql, query, condition->str, sink, error);
}

bool slurm_sql_read(struct slurm_sql *sql, const struct job_query *query, const char *condition,
                    struct job_sink sink, GError **error)
{
    g_autofree char *text = g_strdup_printf(
        "SELECT STRAIGHT_JOIN " JOB_COLUMNS ", " STEP_COLUMNS "%s FROM %s_job_table` j "
        "LEFT JOIN %s_step_table` s FORCE INDEX (PRIMARY) USING (job_db_inx) "
        "WHERE %s ORDER BY j.job_db_inx",
        query->skips_ledger ? "" : USAGE_COLUMNS, sql->prefix, sql->prefix, condition);
    g_auto(JobBuilder) builder = job_builder_new(sink);
    struct scan scan = {sql, query, &builder, g_string_chunk_new(32), .now = time(NULL)};
    bool read =
        db_stream(sql->db, text, take_row, &scan, error) && job_builder_flush(&builder, error);
    g_string_chunk_free(scan.labels);
    return read;
}
