// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/migrate.h"

#include "reporter/embed.h"

EMBED_TEXT(migration_001, "schema/migrations/001_parts_and_summaries.sql");
EMBED_TEXT(grants_sql, "schema/grants.sql");

static const char *const migrations[] = {migration_001};

#define SCHEMA_VERSION ((unsigned)G_N_ELEMENTS(migrations))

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
                config->database.name, *version, SCHEMA_VERSION);
}

struct db *store_connect(const struct config *config, enum db_role role, GError **error)
{
    g_autoptr(Db) db = db_connect(config, role, error);
    unsigned version = 0;
    if (!db || !read_version(db, config, &version, error))
        return NULL;
    if (version < SCHEMA_VERSION) {
        error_set(error, "database %s has schema version %u, not %u; run 'workviz db migrate'",
                  config->database.name, version, SCHEMA_VERSION);
        return NULL;
    }
    return g_steal_pointer(&db);
}

// Creates or updates one account, and writes its name into the grants.
static bool make_account(struct db *db, const struct config *config, enum db_role role,
                         const char *section, GString *grants, GError **error)
{
    const struct db_account *account = &config->database.accounts[role];
    g_autofree char *password = db_password(account, error);
    if (!password)
        return false;
    if (!password[0])
        return FAIL(error, "%s: database.%s.password_file must name a file that holds a password",
                    config->path, section);

    g_autofree char *name =
        g_strconcat(db_quote(db, account->user), "@", db_quote(db, account->from), NULL);
    g_autofree char *placeholder = g_strconcat("{", section, "}", NULL);
    g_string_replace(grants, placeholder, name, 0);
    const char *secret = db_quote(db, password);
    return db_run(db, error,
                  "CREATE USER IF NOT EXISTS %s IDENTIFIED BY %s; ALTER USER %s IDENTIFIED BY %s",
                  name, secret, name, secret);
}

// Just the tables that reports read: others hold job scripts and environments.
static bool grant_slurm_tables(struct db *db, const struct config *config, bool *granted,
                               GError **error)
{
    const struct db_account *reader = &config->database.accounts[DB_READ];
    g_autoptr(MYSQL_RES) tables =
        db_query(db, error,
                 "SELECT REPLACE(table_name, '`', '``') FROM information_schema.tables "
                 "JOIN (SELECT %s AS c) AS cluster WHERE table_schema = %s AND table_name IN "
                 "('tres_table', 'qos_table', CONCAT(c, '_job_table'), CONCAT(c, '_step_table'), "
                 "CONCAT(c, '_assoc_table'))",
                 db_quote(db, config->cluster), db_quote(db, config->database.slurm_name));
    for (MYSQL_ROW row; tables && (row = mysql_fetch_row(tables));)
        if (!db_run(db, error, "GRANT SELECT ON `%s`.`%s` TO %s@%s", config->database.slurm_name,
                    row[0], db_quote(db, reader->user), db_quote(db, reader->from)))
            return false;
    *granted = tables && mysql_num_rows(tables) == 5;
    return tables != NULL;
}

bool migrate(const struct config *config, struct migration *done, GError **error)
{
    const char *name = config->database.name;
    g_autoptr(GString) grants = g_string_new(grants_sql);
    g_autoptr(Db) db = db_connect(config, DB_ADMIN, error);
    if (!db ||
        !db_run(db, error,
                "CREATE DATABASE IF NOT EXISTS `%s`; USE `%s`; "
                "CREATE TABLE IF NOT EXISTS migration (version INT UNSIGNED PRIMARY KEY, "
                "applied TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP)",
                name, name) ||
        !read_version(db, config, &done->from, error))
        return false;

    for (done->to = done->from; done->to < SCHEMA_VERSION; done->to++)
        if (!db_run(db, error, "%s", migrations[done->to]) ||
            !db_run(db, error, "INSERT IGNORE INTO migration (version) VALUES (%u)", done->to + 1))
            return false;

    return make_account(db, config, DB_NODE, "node", grants, error) &&
           make_account(db, config, DB_MERGE, "merge", grants, error) &&
           make_account(db, config, DB_READ, "read", grants, error) &&
           db_run(db, error, "%s", grants->str) &&
           grant_slurm_tables(db, config, &done->reads_slurm, error);
}
