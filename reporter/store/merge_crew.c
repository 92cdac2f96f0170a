// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/merge_crew.h"

#include <stdatomic.h>

#include "reporter/store/migrate.h"

// The host is slurmdbd's, so few. A thread is not worth its connection for less than a few jobs.
enum { MOST_HANDS = 4, LEAST_JOBS_EACH = 4 };

struct hand {
    struct merge_crew *crew;
    struct db *db;
    GThread *thread;
    struct merge_counts counts;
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

static void *work(void *data)
{
    struct hand *hand = data;
    struct merge_crew *crew = hand->crew;
    g_autoptr(GPtrArray) spent = g_ptr_array_new();
    struct merge_desk desk = {hand->db, crew->config, &hand->counts, spent};
    mysql_thread_init();
    bool sound = db_run(hand->db, &hand->error, "START TRANSACTION");
    for (guint i; sound && (i = crew->next_job++) < crew->jobs->len;)
        sound = merge_job(&desk, crew->jobs->pdata[i], &hand->error);
    if (!sound || !parts_drop(hand->db, spent, &hand->error) ||
        !db_run(hand->db, &hand->error, "COMMIT"))
        db_run(hand->db, NULL, "ROLLBACK");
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
        hand->thread = g_thread_new("merge", work, hand);
    }
    return true;
}

bool merge_crew_finish(struct merge_crew *crew, struct merge_counts *counts, GError **error)
{
    bool sound = true;
    for (struct hand *hand = crew->hands; hand < crew->hands + crew->started; hand++) {
        g_thread_join(hand->thread);
        counts->summaries += hand->counts.summaries;
        counts->partial += hand->counts.partial;
        counts->parts_waiting += hand->counts.parts_waiting;
        counts->parts_set_aside += hand->counts.parts_set_aside;
        if (hand->error)
            g_propagate_error(sound ? error : NULL, hand->error);
        sound &= !hand->error;
    }
    return sound;
}
