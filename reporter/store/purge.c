// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/purge.h"

#include <inttypes.h>

#include "reporter/store/migrate.h"

enum { ROWS_AT_ONCE = 5000 };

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

bool purge(const struct config *config, int64_t before, bool only_count, struct purged *purged,
           GError **error)
{
    g_autoptr(Db) db = store_connect(config, DB_MERGE, error);
    struct purge purge = {db, config->cluster, before, only_count};
    return db && purge_table(&purge, "summary", "start_time", &purged->summaries, error) &&
           purge_table(&purge, "part", "UNIX_TIMESTAMP(received)", &purged->parts, error) &&
           purge_table(&purge, "digest_due", "UNIX_TIMESTAMP(since)", &(uint64_t){0}, error) &&
           purge_table(&purge, "drop_count", "last_time", &(uint64_t){0}, error);
}
