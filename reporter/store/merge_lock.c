// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/merge_lock.h"

#include "reporter/store/migrate.h"

enum { LOCK_WAIT_SECONDS = 600 };

// It is a row's lock, since Galera and Percona's clusters refuse GET_LOCK.
struct db *merge_lock_take(const struct config *config, GError **error)
{
    g_autoptr(Db) db = store_connect(config, DB_MERGE, error);
    if (!db)
        return NULL;
    // The first commits the row, if it is new, and the second holds it.
    const char *claim =
        "INSERT INTO merge_lock VALUES (?) ON DUPLICATE KEY UPDATE cluster = cluster";
    const struct db_value cluster = db_text(config->cluster);
    g_autoptr(GError) fault = NULL;
    if (store_wait_for_locks(db, LOCK_WAIT_SECONDS, &fault) &&
        db_execute(db, claim, &cluster, 1, &fault) && db_run(db, &fault, "START TRANSACTION") &&
        db_execute(db, claim, &cluster, 1, &fault))
        return g_steal_pointer(&db);
    if (error_code(fault) == ERROR_LOCKED)
        error_set_as(error, ERROR_LOCKED, "another merge has been running for %d seconds",
                     LOCK_WAIT_SECONDS);
    else
        g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}
