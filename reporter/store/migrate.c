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

bool migrate(const struct config *config, unsigned *from, unsigned *to, GError **error)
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
        !read_version(db, config, from, error))
        return false;

    for (*to = *from; *to < SCHEMA_VERSION; ++*to)
        if (!db_run(db, error, "%s", migrations[*to]) ||
            !db_run(db, error, "INSERT IGNORE INTO migration (version) VALUES (%u)", *to + 1))
            return false;

    return make_account(db, config, DB_NODE, "node", grants, error) &&
           make_account(db, config, DB_MERGE, "merge", grants, error) &&
           make_account(db, config, DB_READ, "read", grants, error) &&
           db_run(db, error, "%s", grants->str);
}
