// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/migrate.h"

#include <unistd.h>

#include "reporter/model/job.h"
#include "reporter/model/usage.h"
#include "reporter/store/accounts.h"
#include "reporter/store/recount.h"
#include "reporter/store/slurm_rights.h"
#include "schema/base/embed.h"

EMBED_TEXT(migration_001, "schema/sql/migrations/001_parts_and_summaries.sql");
EMBED_TEXT(migration_002, "schema/sql/migrations/002_digests_and_drops.sql");
EMBED_TEXT(migration_003, "schema/sql/migrations/003_accounts_and_lock.sql");
EMBED_TEXT(migration_004, "schema/sql/migrations/004_roll_ups.sql");
EMBED_TEXT(grants_sql, "schema/sql/grants.sql");
EMBED_TEXT(views_sql, "schema/sql/views.sql");

static const char *const migrations[] = {migration_001, migration_002, migration_003,
                                         migration_004};
G_STATIC_ASSERT(G_N_ELEMENTS(migrations) == SCHEMA_VERSION);

static bool read_version(struct db *db, const struct config *config, unsigned *version,
                         GError **error)
{
    g_autoptr(MYSQL_RES) rows =
        db_query(db, error, "SELECT IFNULL(MAX(version), 0) FROM migration");
    if (!rows)
        return false;
    *version = (unsigned)g_ascii_strtoull(mysql_fetch_row(rows)[0], NULL, 10);
    return *version <= SCHEMA_VERSION ||
           FAIL(error, "database %s has schema version %u; this workviz knows up to %u",
                config->database.name, *version, (unsigned)SCHEMA_VERSION);
}

bool store_wait_for_locks(struct db *db, unsigned seconds, GError **error)
{
    return db_run(db, error, "SET SESSION innodb_lock_wait_timeout = %u, lock_wait_timeout = %u",
                  seconds, seconds);
}

struct db *store_connect(const struct config *config, enum db_role role, GError **error)
{
    g_autoptr(Db) db = db_connect(config, role, error);
    unsigned version = 0;
    if (!db || !read_version(db, config, &version, error))
        return NULL;
    if (version < SCHEMA_VERSION) {
        error_set(error, "database %s has schema version %u, not %u; run 'workviz db migrate'",
                  config->database.name, version, (unsigned)SCHEMA_VERSION);
        return NULL;
    }
    // Without gap locks, nodes can insert parts while others are deleted. A row that someone else
    // has locked must not hold up the other jobs for long.
    if (role == DB_MERGE &&
        !(db_run(db, error, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED") &&
          store_wait_for_locks(db, config->database.timeout_seconds, error)))
        return NULL;
    return g_steal_pointer(&db);
}

bool store_is_readable(const struct config *config)
{
    const char *path = config->database.accounts[DB_READ].password_file;
    return path && access(path, R_OK) == 0;
}

static const char *account_name(struct db *db, const struct config *config, enum db_role role)
{
    const struct db_account *account = &config->database.accounts[role];
    return db_account_name(db, account->user, account->from);
}

static void append_number(GString *sql, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(sql,
                    isnan(number) ? "NULL" : g_ascii_formatd(text, sizeof text, "%.15e", number));
}

static void append_wasted_cost(GString *sql, struct prices prices)
{
    bool by_node = !isnan(prices.hourly[UNIT_NODE]);
    g_string_append(sql, by_node ? "wasted_node_seconds * " : "ledger_wasted * ");
    append_number(sql, prices.hourly[by_node ? UNIT_NODE : UNIT_CORE]);
}

static void fill_ledger(struct db *db, const struct config *config, GString *sql)
{
#define X(identifier, name, ...) "ledger_" #name " / 3600 AS " #name "_core_hours, "
    g_string_replace(sql, "{ledger}", LEDGER_CLASSES(X), 0);
#undef X
#define X(identifier, name, ...) "m.ledger_" #name ", "
    g_string_replace(sql, "{ledger_columns}", LEDGER_CLASSES(X), 0);
#undef X
    g_autoptr(GString) cost = g_string_new("CASE `partition` WHEN NULL THEN NULL");
    g_autoptr(GList) partitions = g_hash_table_get_keys(config->partitions);
    for (const GList *item = partitions; item; item = item->next) {
        g_string_append_printf(cost, " WHEN %s THEN ", db_quote(db, item->data));
        append_wasted_cost(cost, config_prices(config, item->data));
    }
    append_wasted_cost(g_string_append(cost, " ELSE "), config_prices(config, "default"));
    g_string_replace(sql, "{wasted_cost}", g_string_append(cost, " END / 3600")->str, 0);
}

// So that the views count usage as reports do.
static void fill_usage_rules(struct db *db, const struct config *config, GString *sql)
{
    g_autoptr(GString) cores = g_string_new("CASE j.`partition` WHEN NULL THEN NULL");
    g_autoptr(GList) partitions = g_hash_table_get_keys(config->partitions);
    for (const GList *item = partitions; item; item = item->next) {
        g_string_append_printf(cores, " WHEN %s THEN ", db_quote(db, item->data));
        append_number(cores, config_shape(config, item->data).cores);
    }
    append_number(g_string_append(cores, " ELSE "), config_shape(config, NULL).cores);

    g_autoptr(GString) launchers = g_string_new(NULL);
    for (const struct launcher_daemon *daemon = launcher_daemons; daemon->name; daemon++)
        g_string_append_printf(launchers, "%s'%s'", launchers->len ? ", " : "", daemon->name);
    g_string_replace(sql, "{launchers}", launchers->str, 0);
    g_string_replace(sql, "{cores}", g_string_append(cores, " END")->str, 0);
}

// Runs one of schema/'s files, with the configuration's names for its {placeholders}.
static bool run_template(struct db *db, const struct config *config, const char *text,
                         GError **error)
{
    g_autoptr(GString) sql = g_string_new(text);
    for (enum db_role role = 0; role < DB_ADMIN; role++) {
        g_autofree char *placeholder = g_strconcat("{", db_role_name(role), "}", NULL);
        g_string_replace(sql, placeholder, account_name(db, config, role), 0);
    }
    g_autoptr(GString) cluster = g_string_new(config->cluster);
    g_string_replace(cluster, "`", "``", 0);
    g_string_replace(sql, "{slurm}", config->database.slurm_name, 0);
    g_string_replace(sql, "{cluster_text}", db_quote(db, config->cluster), 0);
    g_string_replace(sql, "{cluster}", cluster->str, 0);
    fill_usage_rules(db, config, sql);
    fill_ledger(db, config, sql);
    return db_run(db, error, "%s", sql->str);
}

static bool apply(struct db *db, unsigned version, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (!db_run(db, &fault, "%s", migrations[version - 1]) && error_code(fault) != ERROR_EXISTS)
        return FAIL_WITH(error, &fault);
    return (version != 3 || recount_deadlocks(db, error)) &&
           db_run(db, error, "INSERT IGNORE INTO migration (version) VALUES (%u)", version);
}

static bool migrate_schema(struct db *db, const struct config *config, struct migration *done,
                           GError **error)
{
    const char *name = config->database.name;
    if (!db_run(db, error,
                "CREATE DATABASE IF NOT EXISTS `%s`; USE `%s`; "
                "CREATE TABLE IF NOT EXISTS migration (version INT UNSIGNED PRIMARY KEY, "
                "applied TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP) ENGINE = InnoDB",
                name, name) ||
        !read_version(db, config, &done->from, error))
        return false;

    for (done->to = done->from; done->to < SCHEMA_VERSION; done->to++)
        if (!apply(db, done->to + 1, error))
            return false;

    return true;
}

bool migrate(const struct config *config, bool change_shared, struct migration *done,
             GError **error)
{
    g_autoptr(Db) db = db_log_in(config, DB_ADMIN, error);
    g_autoptr(Accounts) accounts =
        db ? accounts_plan(db, config, change_shared, done->notes, error) : NULL;
    return accounts && migrate_schema(db, config, done, error) && accounts_make(accounts, error) &&
           run_template(db, config, grants_sql, error) && accounts_retire_old(accounts, error) &&
           slurm_rights_grant(db, config, account_name(db, config, DB_READ), &done->reads_slurm,
                              error) &&
           (!done->reads_slurm || run_template(db, config, views_sql, error));
}
