// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/merge_crew.h"

#include <mysqld_error.h>
#include <stdatomic.h>

#include "reporter/store/migrate.h"

// The host is slurmdbd's, so few. A thread is not worth its connection for less than a few jobs.
enum { MOST_HANDS = 4, LEAST_JOBS_EACH = 4 };

// So many jobs in a row mean that a whole table is locked, perhaps by a backup that in turn waits
// for the merge's own lock.
enum { MOST_JOBS_LOCKED = 5 };

struct hand {
    struct merge_crew *crew;
    struct db *db;
    GThread *thread;
    struct merge_counts counts;
    GArray *failures;
    unsigned jobs_locked; // in a row
    GError *error;
};

struct merge_crew {
    const struct config *config;
    struct hand hands[MOST_HANDS];
    guint started;
    const GPtrArray *jobs;
    atomic_uint next_job;
};

struct merge_crew *merge_crew_new(const struct config *config)
{
    struct merge_crew *crew = g_new0(struct merge_crew, 1);
    crew->config = config;
    return crew;
}

void merge_crew_free(struct merge_crew *crew)
{
    for (int i = 0; i < MOST_HANDS; i++)
        g_clear_pointer(&crew->hands[i].db, db_close);
    g_free(crew);
}

static void add_counts(struct merge_counts *sum, const struct merge_counts *more)
{
    sum->summaries += more->summaries;
    sum->partial += more->partial;
    sum->parts_waiting += more->parts_waiting;
    sum->parts_set_aside += more->parts_set_aside;
}

static GPtrArray *take_job(struct merge_crew *crew)
{
    guint index = crew->next_job++;
    return index < crew->jobs->len ? crew->jobs->pdata[index] : NULL;
}

// In one transaction, merges `job`; with `taken`, also all that it can take, adding each to that.
static bool merge_at_once(struct hand *hand, GPtrArray *job, GPtrArray *taken, GError **error)
{
    g_autoptr(GPtrArray) spent = g_ptr_array_new();
    struct merge_counts counts = {0};
    struct merge_desk desk = {hand->db, hand->crew->config, &counts, spent};
    bool sound = db_run(hand->db, error, "START TRANSACTION") && merge_job(&desk, job, error);
    while (sound && taken && (job = take_job(hand->crew))) {
        g_ptr_array_add(taken, job);
        sound = merge_job(&desk, job, error);
    }
    if (sound && parts_drop(hand->db, spent, error) && db_run(hand->db, error, "COMMIT")) {
        add_counts(&hand->counts, &counts);
        return true;
    }
    // Some errors end the connection, such as a summary past max_allowed_packet.
    if (!db_run(hand->db, NULL, "ROLLBACK")) {
        db_close(hand->db);
        hand->db = store_connect(hand->crew->config, DB_MERGE, &hand->error);
    }
    return false;
}

static void merge_alone(struct hand *hand, GPtrArray *job)
{
    g_autoptr(GError) fault = NULL;
    bool merged = merge_at_once(hand, job, NULL, &fault);
    if (hand->error)
        return;
    bool locked = !merged && db_error_code(hand->db) == ER_LOCK_WAIT_TIMEOUT;
    hand->jobs_locked = locked ? hand->jobs_locked + 1 : 0;
    if (hand->jobs_locked == MOST_JOBS_LOCKED)
        hand->error = g_steal_pointer(&fault);
    if (!fault)
        return;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint i = 0; i < job->len; i++)
        g_ptr_array_extend(parts, ((struct step_parts *)job->pdata[i])->parts, NULL, NULL);
    merge_failure_add(hand->failures, hand->db, parts, fault->message);
}

static void *work(void *data)
{
    struct hand *hand = data;
    mysql_thread_init();
    for (GPtrArray *first; !hand->error && (first = take_job(hand->crew));) {
        g_autoptr(GPtrArray) taken = g_ptr_array_new();
        g_ptr_array_add(taken, first);
        if (!merge_at_once(hand, first, taken, NULL))
            for (guint i = 0; !hand->error && i < taken->len; i++)
                merge_alone(hand, taken->pdata[i]);
    }
    mysql_thread_end();
    return NULL;
}

bool merge_crew_start(struct merge_crew *crew, const GPtrArray *jobs, GError **error)
{
    crew->jobs = jobs;
    crew->next_job = 0;
    guint wanted = MIN((jobs->len + LEAST_JOBS_EACH - 1) / LEAST_JOBS_EACH,
                       MIN(g_get_num_processors(), MOST_HANDS));
    for (crew->started = 0; crew->started < wanted; crew->started++) {
        struct hand *hand = &crew->hands[crew->started];
        // A server that allows no more connections only makes it slower.
        struct db *db = hand->db
                            ? hand->db
                            : store_connect(crew->config, DB_MERGE, crew->started ? NULL : error);
        if (!db)
            return crew->started > 0;
        *hand = (struct hand){.crew = crew, .db = db};
        hand->failures = g_array_new(false, false, sizeof(struct merge_failure));
        hand->thread = g_thread_new("merge", work, hand);
    }
    return true;
}

bool merge_crew_finish(struct merge_crew *crew, struct merge_counts *counts, GArray *failures,
                       GError **error)
{
    bool sound = true;
    for (struct hand *hand = crew->hands; hand < crew->hands + crew->started; hand++) {
        g_thread_join(hand->thread);
        add_counts(counts, &hand->counts);
        g_array_append_vals(failures, hand->failures->data, hand->failures->len);
        g_array_unref(hand->failures);
        if (hand->error)
            g_propagate_error(sound ? error : NULL, hand->error);
        sound &= !hand->error;
    }
    return sound;
}
