// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/slurmdb.h"

#include <errno.h>
#include <math.h>

#include "reporter/read/slurm/slurm_terms.h"
#include "reporter/read/slurm/slurmdb_private.h"
#include "schema/base/order.h"

// slurmdbd builds each reply in memory, so a period is asked for in slices of about this many
// steps.
enum {
    SLICE_STEPS = 20000,
    FIRST_SLICE_SECONDS = 3600,
    LONGEST_SLICE_SECONDS = 4 * 24 * 3600,
    SELECTED_AT_ONCE = 500,
};

struct prompter *slurmdb_hurry(const struct slurmdb *slurm)
{
    return prompter_start(slurm->socket);
}

static bool read_names(struct slurmdb *slurm, GError **error)
{
    slurm->socket = prompt_socket_find(slurm_conf.accounting_storage_port);
    G_GNUC_UNUSED g_autoptr(Prompter) prompter = slurmdb_hurry(slurm);
    libslurm_enter();
    g_autoptr(SlurmList) tres =
        slurmdb_tres_get(slurm->connection, &(slurmdb_tres_cond_t){.with_deleted = 1});
    SlurmList *qos = slurm->qos_list =
        tres ? slurmdb_qos_get(slurm->connection, &(slurmdb_qos_cond_t){QOS_WITH_DELETED}) : NULL;
    if (!libslurm_leave(qos != NULL, "slurmdbd", error))
        return false;

    g_autoptr(SlurmIterator) kinds = slurm_list_iterator_create(tres);
    for (const slurmdb_tres_rec_t *kind; (kind = slurm_list_next(kinds));)
        gpu_tres_add(&slurm->gpus, kind->id, kind->type, kind->name);
    g_autoptr(SlurmIterator) levels = slurm_list_iterator_create(qos);
    for (slurmdb_qos_rec_t *level; (level = slurm_list_next(levels));)
        g_hash_table_insert(slurm->qos, GUINT_TO_POINTER(level->id), level);
    return true;
}

struct slurmdb *slurmdb_open(const char *cluster, GError **error)
{
    if (!libslurm_start(error))
        return NULL;
    struct slurmdb *slurm = g_new0(struct slurmdb, 1);
    slurm->qos = g_hash_table_new(NULL, NULL);
    slurm->user_names = user_names_new();
    slurm->clusters =
        libslurm_strings((const char *[]){cluster ? cluster : slurm_conf.cluster_name}, 1);

    libslurm_enter();
    slurm->connection = slurmdb_connection_get(NULL);
    if (!libslurm_leave(slurm->connection && errno == 0, "cannot reach slurmdbd", error) ||
        !read_names(slurm, error)) {
        slurmdb_close(slurm);
        return NULL;
    }
    return slurm;
}

void slurmdb_close(struct slurmdb *slurm)
{
    libslurm_enter();
    if (slurm->connection)
        slurmdb_connection_close(&slurm->connection);
    libslurm_leave(true, NULL, NULL);
    slurm_list_destroy(slurm->clusters);
    g_clear_pointer(&slurm->qos_list, slurm_list_destroy);
    g_hash_table_unref(slurm->qos);
    g_hash_table_unref(slurm->user_names);
    gpu_tres_clear(&slurm->gpus);
    g_free(slurm);
}

static struct job_step step_of(const struct slurmdb *slurm, const slurmdb_step_rec_t *record,
                               GStringChunk *strings)
{
    const char *tres = record->tres_alloc_str;
    struct job_step step = {
        .id = (int32_t)record->step_id.step_id,
        .component = record->step_id.step_het_comp,
        .node_list = record->nodes,
        .tasks = record->ntasks,
        .allocation =
            {
                .name = record->stepname,
                .state = slurm_state_name(record->state),
                .cpu_frequency = slurm_frequency_name(record->req_cpufreq_max, strings),
                .start = record->start,
                .end = record->end,
                .suspended_seconds = record->suspended,
                .nodes = record->nnodes ? record->nnodes : tres_count(tres, TRES_NODE, NAN),
                .cpus = tres_count(tres, TRES_CPU, NAN),
                .gpus = gpu_tres_count(&slurm->gpus, tres),
                .joules = slurm_joules((double)record->stats.consumed_energy),
            },
        .measured = nothing_measured,
    };
    slurm_set_usage(&step.allocation, (double)record->tot_cpu_sec + record->tot_cpu_usec / 1e6,
                    record->stats.tres_usage_in_tot);
    return step;
}

static struct job job_of(const struct slurmdb *slurm, const slurmdb_job_rec_t *record,
                         GStringChunk *strings)
{
    const char *tres = record->tres_alloc_str;
    const slurmdb_qos_rec_t *qos = g_hash_table_lookup(slurm->qos, GUINT_TO_POINTER(record->qosid));
    struct job job = {
        .id = record->jobid,
        .label = slurm_job_label(record->array_job_id, record->array_task_id, record->het_job_id,
                                 record->het_job_offset, strings),
        .db_index = record->db_index,
        .leader_id = record->het_job_id ? record->het_job_id : record->jobid,
        .uid = record->uid,
        .user = record->user ? record->user : user_name(slurm->user_names, record->uid),
        .account = record->account,
        .row = {record->array_task_id == NO_VAL ? 0 : record->array_job_id, record->array_task_id,
                record->state, record->admin_comment, record->system_comment},
        .asked_cpus = record->req_cpus,
        .limit_seconds = slurm_limit_seconds(record->timelimit),
        .shape = UNKNOWN_SHAPE,
        .partition = record->partition,
        .qos = qos ? qos->name : NULL,
        .eligible = record->eligible,
        .billing = slurm_billing(tres, qos ? qos->usage_factor : 1),
        .allocation =
            {
                .name = record->jobname,
                .state = slurm_state_name(record->state),
                .start = slurm_row_start(record->submit, record->start, record->end),
                .end = record->end,
                .suspended_seconds = record->suspended,
                .nodes = record->alloc_nodes,
                .cpus = tres_count(tres, TRES_CPU, NAN),
                .gpus = gpu_tres_count(&slurm->gpus, tres),
                .joules = slurm_joules(tres_count(tres, TRES_ENERGY, NAN)),
                .memory_bytes = tres_count(tres, TRES_MEMORY, NAN) * 0x1p20,
            },
    };
    if (!record->steps)
        return job;

    job.steps = g_new(struct job_step, (size_t)slurm_list_count(record->steps));
    g_autoptr(SlurmIterator) steps = slurm_list_iterator_create(record->steps);
    for (const slurmdb_step_rec_t *step; (step = slurm_list_next(steps));)
        job.steps[job.step_count++] = step_of(slurm, step, strings);
    return job;
}

static void clear_job(void *job)
{
    g_free(((struct job *)job)->steps);
}

static SlurmList *fetch(struct slurmdb *slurm, slurmdb_job_cond_t condition, GError **error)
{
    condition.cluster_list = slurm->clusters;
    condition.db_flags = SLURMDB_JOB_FLAG_NOTSET;
    condition.flags |= JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC | JOBCOND_FLAG_NO_DEFAULT_USAGE;
    libslurm_enter();
    SlurmList *records = slurmdb_jobs_get(slurm->connection, &condition);
    libslurm_leave(records != NULL, "slurmdbd", error);
    return records;
}

// Passes on the records that `wanted` accepts; all of them if it is NULL.
static bool deliver(const struct slurmdb *slurm, SlurmList *records,
                    bool (*wanted)(const slurmdb_job_rec_t *, void *), void *context,
                    struct job_sink sink, GError **error)
{
    GStringChunk *strings = g_string_chunk_new(256);
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(struct job));
    g_array_set_clear_func(jobs, clear_job);
    g_autoptr(SlurmIterator) each = slurm_list_iterator_create(records);
    for (const slurmdb_job_rec_t *record; (record = slurm_list_next(each));) {
        if (wanted && !wanted(record, context))
            continue;
        struct job job = job_of(slurm, record, strings);
        g_array_append_val(jobs, job);
    }
    g_array_sort(jobs, job_order);
    bool taken = sink.take(sink.context, (struct job *)jobs->data, jobs->len, error);
    g_string_chunk_free(strings);
    return taken;
}

SlurmList *slurmdb_selection(const struct job_selector *selectors, size_t count)
{
    SlurmList *list = slurm_list_create(g_free);
    for (size_t i = 0; i < count; i++) {
        slurm_selected_step_t selected = {
            .array_task_id = selectors[i].array_task,
            .het_job_offset = selectors[i].het_offset,
            .step_id = {.job_id = selectors[i].id, .step_het_comp = NO_VAL, .step_id = NO_VAL},
        };
        slurm_list_append(list, g_memdup2(&selected, sizeof selected));
    }
    return list;
}

static SlurmList *fetch_selected(struct slurmdb *slurm, const struct job_selector *selectors,
                                 size_t count, GError **error)
{
    g_autoptr(SlurmList) list = slurmdb_selection(selectors, count);
    // With no end time the reply has no steps. An hour ahead allows for the controller's clock.
    return fetch(slurm, (slurmdb_job_cond_t){.step_list = list, .usage_end = time(NULL) + 3600},
                 error);
}

bool slurmdb_select(struct slurmdb *slurm, const GArray *selectors, struct job_sink sink,
                    GError **error)
{
    g_autoptr(SlurmList) records =
        fetch_selected(slurm, (const struct job_selector *)selectors->data, selectors->len, error);
    return records && deliver(slurm, records, NULL, NULL, sink, error);
}

bool slurmdb_select_rows(struct slurmdb *slurm, const GArray *selectors, struct job_sink sink,
                         GError **error)
{
    g_autoptr(SlurmList) list =
        slurmdb_selection((const struct job_selector *)selectors->data, selectors->len);
    g_autoptr(SlurmList) records =
        fetch(slurm, (slurmdb_job_cond_t){.step_list = list, .flags = JOBCOND_FLAG_NO_STEP}, error);
    return records && deliver(slurm, records, NULL, NULL, sink, error);
}

// A reply holds only the steps within its slice, so jobs that cross an edge are asked for by id. So
// are resized jobs, whose rows must come in order, those before the period included.
struct scan {
    struct period period;
    struct period slice;
    size_t slice_steps;
    GArray *crossing;    // struct job_selector
    GHashTable *pending; // their database indexes
    GHashTable *resized; // ids
};

static bool lies_in_slice(const slurmdb_job_rec_t *record, void *context)
{
    struct scan *scan = context;
    scan->slice_steps += 1 + (record->steps ? (size_t)slurm_list_count(record->steps) : 0);
    int64_t start = slurm_row_start(record->submit, record->start, record->end);
    int64_t first_seen = MAX(start, scan->period.start);
    if (start == 0 || first_seen < scan->slice.start || first_seen >= scan->slice.end)
        return false;
    bool resized = g_hash_table_contains(scan->resized, GUINT_TO_POINTER(record->jobid));
    if (!resized && record->start >= scan->slice.start && record->end != 0 &&
        record->end < scan->slice.end)
        return true;

    struct job_selector selector = job_selector(record->jobid);
    g_array_append_val(scan->crossing, selector);
    g_hash_table_add(scan->pending, g_memdup2(&record->db_index, sizeof record->db_index));
    return false;
}

static void note_resized(struct scan *scan, SlurmList *records)
{
    g_autoptr(SlurmIterator) each = slurm_list_iterator_create(records);
    for (const slurmdb_job_rec_t *record; (record = slurm_list_next(each));)
        if (record->state & JOB_RESIZING)
            g_hash_table_add(scan->resized, GUINT_TO_POINTER(record->jobid));
}

static bool is_pending(const slurmdb_job_rec_t *record, void *context)
{
    struct scan *scan = context;
    return g_hash_table_remove(scan->pending, &record->db_index) ||
           (record->state & JOB_RESIZING && record->end < scan->period.start);
}

static bool scan_crossing(struct slurmdb *slurm, struct scan *scan, struct job_sink sink,
                          GError **error)
{
    const struct job_selector *selectors = (const struct job_selector *)scan->crossing->data;
    for (guint i = 0; i < scan->crossing->len; i += SELECTED_AT_ONCE) {
        g_autoptr(SlurmList) records = fetch_selected(
            slurm, selectors + i, MIN(SELECTED_AT_ONCE, scan->crossing->len - i), error);
        if (!records || !deliver(slurm, records, is_pending, scan, sink, error))
            return false;
    }
    return true;
}

static SlurmList *user_filter(const char *user)
{
    uint32_t number = 0;
    if (!user_id(user, &number))
        return NULL; // the name may still be in the accounting
    g_autofree char *uid = g_strdup_printf("%u", number);
    return libslurm_strings((const char *[]){uid}, 1);
}

bool slurmdb_scan(struct slurmdb *slurm, const struct job_query *query, struct job_sink sink,
                  GError **error)
{
    g_autoptr(SlurmList) users = user_filter(query->user);
    g_autoptr(SlurmList) accounts =
        query->accounts
            ? libslurm_strings((const char *const *)query->accounts->pdata, query->accounts->len)
            : NULL;
    g_autoptr(GArray) crossing = g_array_new(false, false, sizeof(struct job_selector));
    g_autoptr(GHashTable) pending =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) resized = g_hash_table_new(NULL, NULL);
    struct scan scan = {query->period, .crossing = crossing, .pending = pending,
                        .resized = resized};
    int64_t end = MIN(scan.period.end, time(NULL) + 1);
    int64_t longest = LONGEST_SLICE_SECONDS;

    for (int64_t start = MAX(scan.period.start, 1), seconds = FIRST_SLICE_SECONDS; start < end;) {
        g_autoptr(GError) fault = NULL;
        scan.slice = (struct period){start, MIN(start + seconds, end)};
        scan.slice_steps = 0;
        g_autoptr(SlurmList) records = fetch(slurm,
                                             (slurmdb_job_cond_t){.usage_start = scan.slice.start,
                                                                  .usage_end = scan.slice.end,
                                                                  .acct_list = accounts,
                                                                  .userid_list = users},
                                             &fault);
        if (seconds > 1 && error_code(fault) == ERROR_TOO_LARGE) {
            longest = seconds /= 2;
            continue;
        }
        if (!records)
            return FAIL_WITH(error, &fault);
        note_resized(&scan, records);
        if (!deliver(slurm, records, lies_in_slice, &scan, sink, error))
            return false;

        start = scan.slice.end;
        seconds = scan.slice_steps < SLICE_STEPS
                      ? MIN(4 * seconds, longest)
                      : MIN(seconds, MAX(seconds / 2, FIRST_SLICE_SECONDS));
        query->observer.progress(query->observer.context, (double)(start - scan.period.start) /
                                                              (double)(end - scan.period.start));
    }
    return scan_crossing(slurm, &scan, sink, error);
}

bool slurmdb_account_tree(struct slurmdb *slurm, GHashTable *parents, GError **error)
{
    libslurm_enter();
    g_autoptr(SlurmList) records = slurmdb_associations_get(
        slurm->connection,
        &(slurmdb_assoc_cond_t){.cluster_list = slurm->clusters, ASSOC_WITH_DELETED});
    if (!libslurm_leave(records != NULL, "slurmdbd", error))
        return false;

    g_autoptr(SlurmIterator) each = slurm_list_iterator_create(records);
    for (const slurmdb_assoc_rec_t *record; (record = slurm_list_next(each));)
        if (!record->user || !g_hash_table_contains(parents, record->acct))
            g_hash_table_insert(parents, g_strdup(record->acct), g_strdup(record->parent_acct));
    return true;
}

struct capacity slurmdb_capacity(struct slurmdb *slurm, struct period period)
{
    struct capacity capacity = {0};
    slurmdb_cluster_cond_t condition = {.cluster_list = slurm->clusters,
                                        .flags = NO_VAL,
                                        .usage_start = period.start,
                                        .usage_end = MIN(period.end, time(NULL)),
                                        .with_deleted = 1,
                                        .with_usage = 1};
    G_GNUC_UNUSED g_autoptr(Prompter) prompter = slurmdb_hurry(slurm);
    libslurm_enter();
    g_autoptr(SlurmList) clusters = slurmdb_clusters_get(slurm->connection, &condition);
    libslurm_leave(true, NULL, NULL);
    g_autoptr(SlurmIterator) each = clusters ? slurm_list_iterator_create(clusters) : NULL;
    const slurmdb_cluster_rec_t *cluster = each ? slurm_list_next(each) : NULL;
    if (!cluster || !cluster->accounting_list)
        return capacity;
    g_autoptr(SlurmIterator) rows = slurm_list_iterator_create(cluster->accounting_list);
    for (const slurmdb_cluster_accounting_rec_t *row; (row = slurm_list_next(rows));) {
        if (row->tres_rec.id != TRES_CPU)
            continue;
        capacity.allocated += (double)row->alloc_secs;
        capacity.down += (double)(row->down_secs + row->pdown_secs);
        capacity.idle += (double)(row->idle_secs + row->plan_secs);
    }
    return capacity;
}

bool node_list_has(const char *list, const char *node)
{
    g_autoptr(SlurmHosts) hosts = slurm_hostlist_create(list);
    return hosts && slurm_hostlist_find(hosts, node) >= 0;
}
