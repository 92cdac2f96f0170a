// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/health.h"

#include "reporter/store/migrate.h"

#define DROPPING(kind)                                                                    \
    "(SELECT COUNT(DISTINCT node) FROM drop_count WHERE cluster = %1$s AND kind = '" kind \
    "' AND last_time > UNIX_TIMESTAMP() - 86400)"

bool health_read(const struct config *config, struct health *health, GError **error)
{
    g_autoptr(Db) db = store_connect(config, DB_READ, error);
    g_autoptr(MYSQL_RES) rows =
        db ? db_query(db, error,
                      "SELECT SUM(state = 'new'), SUM(state = 'new' AND note IS NOT NULL), "
                      "SUM(state = 'aside'), "
                      "UNIX_TIMESTAMP() - UNIX_TIMESTAMP(MIN(IF(state = 'new', received, NULL))), "
                      "(SELECT COUNT(job_id) FROM digest_due WHERE cluster = %1$s), " DROPPING(
                          "board") ", " DROPPING("part") " FROM part WHERE cluster = %1$s",
                      db_quote(db, config->cluster))
           : NULL;
    MYSQL_ROW row = rows ? mysql_fetch_row(rows) : NULL;
    for (size_t i = 0; row && i < sizeof *health / sizeof(double); i++)
        G_STRUCT_MEMBER(double, health, i * sizeof(double)) =
            row[i] ? g_ascii_strtod(row[i], NULL) : 0;
    return row != NULL;
}
