// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/account_lists.h"

// The result has the columns of struct account, or only the first few.
static struct account *list_of(struct account_lists *lists, MYSQL_RES *result)
{
    if (!result)
        return NULL;
    struct account *list = g_new0(struct account, mysql_num_rows(result) + 1);
    struct account *next = list;
    for (MYSQL_ROW row; (row = mysql_fetch_row(result)); next++) {
        const char *texts[6];
        for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++)
            texts[i] = g_string_chunk_insert_const(
                lists->strings, i < mysql_num_fields(result) && row[i] ? row[i] : "");
        *next = (struct account){texts[0], texts[1], texts[2], texts[3], texts[4], *texts[5] != 0};
    }
    mysql_free_result(result);
    return list;
}

// Before schema 3 there was no record, so each cluster that has left a trace may use any account.
static MYSQL_RES *presume_used(struct db *db, const char *database, GError **error)
{
    return db_query(
        db, error,
        "SELECT user, host, cluster FROM mysql.tables_priv JOIN (SELECT DISTINCT cluster FROM "
        "`%s`.summary UNION SELECT CONVERT(SUBSTRING_INDEX(table_name, '_measured_steps', 1) USING "
        "utf8mb4) COLLATE utf8mb4_general_ci FROM information_schema.views WHERE table_schema = %s "
        "AND table_name LIKE '%%_measured_steps') AS clusters WHERE db = %s AND table_name = "
        "'part'",
        database, db_quote(db, database), db_quote(db, database));
}

static bool read_used(struct account_lists *lists, struct db *db, GError **error)
{
    const char *database = lists->config->database.name;
    bool has_accounts = false;
    for (const struct account *grant = lists->granted; grant->user; grant++)
        has_accounts |= strcmp(grant->owner, database) == 0;
    if (!has_accounts) {
        lists->used = g_new0(struct account, 1);
        return true;
    }

    g_autoptr(MYSQL_RES) recorded = db_query(
        db, NULL, "SELECT user, host, cluster, password_file FROM `%s`.cluster_account", database);
    lists->used = list_of(lists, recorded && mysql_num_rows(recorded) > 0
                                     ? g_steal_pointer(&recorded)
                                     : presume_used(db, database, error));
    return lists->used != NULL;
}

bool account_lists_read(struct account_lists *lists, struct db *db, const struct config *config,
                        GError **error)
{
    *lists = (struct account_lists){config, .strings = g_string_chunk_new(1024)};
    lists->existing = list_of(
        lists,
        db_query(db, error,
                 "SELECT user, host, '', '', authentication_string, ssl_type FROM mysql.user"));
    if (!lists->existing)
        return false;
    // Grants outlive their tables.
    lists->granted = list_of(
        lists,
        db_query(db, error,
                 "SELECT user, host, db FROM mysql.tables_priv WHERE table_name = 'part' AND "
                 "HEX(db) IN (SELECT HEX(table_schema) FROM information_schema.tables "
                 "WHERE table_name = 'summary')"));
    return lists->granted && read_used(lists, db, error);
}

void account_lists_clear(struct account_lists *lists)
{
    g_free(lists->existing);
    g_free(lists->granted);
    g_free(lists->used);
    g_string_chunk_free(lists->strings);
}

bool account_is(const struct account *account, const char *user, const char *host)
{
    return strcmp(account->user, user) == 0 &&
           (!host || g_ascii_strcasecmp(account->host, host) == 0);
}

const struct account *account_find(const struct account *list, const char *user, const char *host)
{
    while (list->user && !account_is(list, user, host))
        list++;
    return list->user ? list : NULL;
}

static const char *owner_but(const struct account *list, const struct account *account,
                             const char *ours)
{
    while (list->user &&
           (!account_is(list, account->user, account->host) || strcmp(list->owner, ours) == 0))
        list++;
    return list->owner;
}

const char *account_other_cluster(const struct account_lists *lists, const struct account *account)
{
    return owner_but(lists->used, account, lists->config->cluster);
}

char *account_other_owner(const struct account_lists *lists, const struct account *account)
{
    const char *cluster = account_other_cluster(lists, account);
    const char *database = owner_but(lists->granted, account, lists->config->database.name);
    if (cluster)
        return g_strconcat("cluster ", cluster, NULL);
    return database ? g_strconcat("database ", database, NULL) : NULL;
}
