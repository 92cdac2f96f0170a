// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/merge_crew.h"

#include <stdatomic.h>

#include "reporter/store/migrate.h"

// The host is slurmdbd's, so few. A thread is not worth its connection for less than a few runs.
enum { MOST_HANDS = 4, LEAST_RUNS_EACH = 4 };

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
    const GPtrArray *runs;
    atomic_uint next_run;
};

struct merge_crew *merge_crew_new(struct db *db, const struct config *config)
{
    struct merge_crew *crew = g_new0(struct merge_crew, 1);
    crew->config = config;
    crew->hands[0].db = db;
    return crew;
}

void merge_crew_free(struct merge_crew *crew)
{
    for (int i = 1; i < MOST_HANDS; i++)
        g_clear_pointer(&crew->hands[i].db, db_close);
    g_free(crew);
}

static void *work(void *data)
{
    struct hand *hand = data;
    struct merge_crew *crew = hand->crew;
    bool sound = db_run(hand->db, &hand->error, "START TRANSACTION");
    for (guint i; sound && (i = crew->next_run++) < crew->runs->len;)
        sound =
            merge_job(hand->db, crew->config, crew->runs->pdata[i], &hand->counts, &hand->error);
    if (sound)
        db_run(hand->db, &hand->error, "COMMIT");
    else
        db_run(hand->db, NULL, "ROLLBACK");
    return NULL;
}

bool merge_crew_run(struct merge_crew *crew, const GPtrArray *runs, struct merge_counts *counts,
                    GError **error)
{
    crew->runs = runs;
    crew->next_run = 0;
    // One more than the processors, as each spends part of its time waiting for the server.
    guint wanted =
        CLAMP(MIN(runs->len / LEAST_RUNS_EACH, g_get_num_processors() + 1), 1, MOST_HANDS);
    guint started = 0;
    for (; started < wanted; started++) {
        struct db *db = crew->hands[started].db;
        // A server that allows no more connections only makes it slower.
        if (!db && !(db = store_connect(crew->config, DB_MERGE, NULL)))
            break;
        crew->hands[started] = (struct hand){.crew = crew, .db = db};
        crew->hands[started].thread = g_thread_new("merge", work, &crew->hands[started]);
    }

    bool sound = true;
    for (struct hand *hand = crew->hands; hand < crew->hands + started; hand++) {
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
