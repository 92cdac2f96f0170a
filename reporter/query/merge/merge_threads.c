// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/merge_threads.h"

#include <stdatomic.h>

#include "reporter/store/migrate.h"

// The host is slurmdbd's, so few. A thread is not worth its connection for less than a few jobs.
enum { MOST_THREADS = 4, LEAST_JOBS_EACH = 4 };

// So many jobs in a row mean that a whole table is locked, perhaps by a backup that in turn waits
// for the merge's own lock.
enum { MOST_JOBS_LOCKED = 5 };

struct merge_thread {
    struct merge_threads *pool;
    struct db *db;
    GThread *thread;
    struct merge_counts counts;
    GArray *failures;
    unsigned jobs_locked; // in a row
    GError *error;
};

struct merge_threads {
    const struct config *config;
    struct merge_thread workers[MOST_THREADS];
    guint started;
    const GPtrArray *jobs;
    atomic_uint next_job;
};

struct merge_threads *merge_threads_new(const struct config *config)
{
    struct merge_threads *pool = g_new0(struct merge_threads, 1);
    pool->config = config;
    return pool;
}

void merge_threads_free(struct merge_threads *pool)
{
    for (int i = 0; i < MOST_THREADS; i++)
        g_clear_pointer(&pool->workers[i].db, db_close);
    g_free(pool);
}

static void add_counts(struct merge_counts *sum, const struct merge_counts *more)
{
    sum->summaries += more->summaries;
    sum->partial += more->partial;
    sum->parts_waiting += more->parts_waiting;
    sum->parts_set_aside += more->parts_set_aside;
}

static GPtrArray *take_job(struct merge_threads *pool)
{
    guint index = pool->next_job++;
    return index < pool->jobs->len ? pool->jobs->pdata[index] : NULL;
}

// In one transaction, merges `job`; with `taken`, also all that it can take, adding each to that.
static bool merge_at_once(struct merge_thread *worker, GPtrArray *job, GPtrArray *taken,
                          GError **error)
{
    g_autoptr(GPtrArray) spent = g_ptr_array_new();
    struct merge_counts counts = {0};
    struct merge_context context = {worker->db, worker->pool->config, &counts, spent};
    bool sound = db_run(worker->db, error, "START TRANSACTION") && merge_job(&context, job, error);
    while (sound && taken && (job = take_job(worker->pool))) {
        g_ptr_array_add(taken, job);
        sound = merge_job(&context, job, error);
    }
    if (sound && parts_drop(worker->db, spent, error) && db_run(worker->db, error, "COMMIT")) {
        add_counts(&worker->counts, &counts);
        return true;
    }
    // Some errors end the connection, such as a summary past max_allowed_packet.
    if (!db_run(worker->db, NULL, "ROLLBACK")) {
        db_close(worker->db);
        worker->db = store_connect(worker->pool->config, DB_MERGE, &worker->error);
    }
    return false;
}

static void merge_alone(struct merge_thread *worker, GPtrArray *job)
{
    g_autoptr(GError) fault = NULL;
    merge_at_once(worker, job, NULL, &fault);
    if (worker->error)
        return;
    worker->jobs_locked = error_code(fault) == ERROR_LOCKED ? worker->jobs_locked + 1 : 0;
    if (worker->jobs_locked == MOST_JOBS_LOCKED)
        worker->error = g_steal_pointer(&fault);
    if (!fault)
        return;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint i = 0; i < job->len; i++)
        g_ptr_array_extend(parts, ((struct step_parts *)job->pdata[i])->parts, NULL, NULL);
    merge_failure_add(worker->failures, worker->db, parts, fault->message);
}

static void *work(void *data)
{
    struct merge_thread *worker = data;
    mysql_thread_init();
    for (GPtrArray *first; !worker->error && (first = take_job(worker->pool));) {
        g_autoptr(GPtrArray) taken = g_ptr_array_new();
        g_ptr_array_add(taken, first);
        if (!merge_at_once(worker, first, taken, NULL))
            for (guint i = 0; !worker->error && i < taken->len; i++)
                merge_alone(worker, taken->pdata[i]);
    }
    mysql_thread_end();
    return NULL;
}

bool merge_threads_start(struct merge_threads *pool, const GPtrArray *jobs, GError **error)
{
    pool->jobs = jobs;
    pool->next_job = 0;
    guint wanted = MIN((jobs->len + LEAST_JOBS_EACH - 1) / LEAST_JOBS_EACH,
                       MIN(g_get_num_processors(), MOST_THREADS));
    for (pool->started = 0; pool->started < wanted; pool->started++) {
        struct merge_thread *worker = &pool->workers[pool->started];
        // A server that allows no more connections only makes it slower.
        struct db *db = worker->db
                            ? worker->db
                            : store_connect(pool->config, DB_MERGE, pool->started ? NULL : error);
        if (!db)
            return pool->started > 0;
        *worker = (struct merge_thread){.pool = pool, .db = db};
        worker->failures = g_array_new(false, false, sizeof(struct merge_failure));
        worker->thread = g_thread_new("merge", work, worker);
    }
    return true;
}

bool merge_threads_finish(struct merge_threads *pool, struct merge_counts *counts, GArray *failures,
                          GError **error)
{
    bool sound = true;
    for (struct merge_thread *worker = pool->workers; worker < pool->workers + pool->started;
         worker++) {
        g_thread_join(worker->thread);
        add_counts(counts, &worker->counts);
        g_array_append_vals(failures, worker->failures->data, worker->failures->len);
        g_array_unref(worker->failures);
        if (worker->error)
            g_propagate_error(sound ? error : NULL, worker->error);
        sound &= !worker->error;
    }
    return sound;
}
