// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/purge.h"

#include <inttypes.h>

#include "reporter/store/merge_lock.h"
#include "reporter/store/migrate.h"
#include "reporter/store/roll_ups.h"

enum { ROWS_AT_ONCE = 5000, CLOCK_SLACK_SECONDS = 3600 };

struct purge {
    struct db *db;
    const char *cluster;
    int64_t before;
    bool only_count;
};

// `time` is an SQL expression for a row's Unix time.
static bool purge_table(const struct purge *purge, const char *table, const char *time,
                        uint64_t *count, GError **error)
{
    g_autofree char *rows =
        g_strdup_printf("FROM %s WHERE cluster = %s AND %s < %" PRId64, table,
                        db_quote(purge->db, purge->cluster), time, purge->before);
    if (purge->only_count) {
        double found = 0;
        bool counted = db_number(purge->db, &found, error, "SELECT COUNT(*) %s", rows);
        *count = (uint64_t)found;
        return counted;
    }
    for (uint64_t deleted = ROWS_AT_ONCE; deleted == ROWS_AT_ONCE; *count += deleted) {
        if (!db_run(purge->db, error, "DELETE %s LIMIT %d", rows, ROWS_AT_ONCE))
            return false;
        deleted = db_rows_changed(purge->db);
    }
    return true;
}

// Roll-ups go before their summaries, and again once no merge can be making one of those.
static bool purge_summaries(const struct purge *purge, const struct config *config, uint64_t *count,
                            GError **error)
{
    double first = NAN;
    if (!purge->only_count &&
        !db_number(purge->db, &first, error,
                   "SELECT start_time FROM summary FORCE INDEX (by_time) WHERE cluster = %s AND "
                   "start_time < %" PRId64 " ORDER BY start_time LIMIT 1",
                   db_quote(purge->db, purge->cluster), purge->before))
        return false;
    if (isnan(first))
        return purge_table(purge, "summary", "start_time", count, error);
    // A node's clock, which a summary has, may not be Slurm's.
    struct period ends = {(int64_t)first - CLOCK_SLACK_SECONDS, INT64_MAX};
    int64_t started_before = purge->before + CLOCK_SLACK_SECONDS;
    if (!roll_ups_forget(purge->db, purge->cluster, ends, started_before, error) ||
        !purge_table(purge, "summary", "start_time", count, error))
        return false;
    g_autoptr(Db) lock = merge_lock_take(config, error);
    return lock && roll_ups_forget(purge->db, purge->cluster, ends, started_before, error);
}

bool purge(const struct config *config, int64_t before, bool only_count, struct purged *purged,
           GError **error)
{
    g_autoptr(Db) db = store_connect(config, DB_MERGE, error);
    struct purge purge = {db, config->cluster, before, only_count};
    return db && purge_summaries(&purge, config, &purged->summaries, error) &&
           purge_table(&purge, "part", "UNIX_TIMESTAMP(received)", &purged->parts, error) &&
           purge_table(&purge, "digest_due", "UNIX_TIMESTAMP(since)", &(uint64_t){0}, error) &&
           purge_table(&purge, "drop_count", "last_time", &(uint64_t){0}, error);
}
