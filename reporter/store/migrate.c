// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/migrate.h"

#include <errno.h>
#include <mysqld_error.h>
#include <sys/random.h>
#include <unistd.h>

#include "reporter/embed.h"

EMBED_TEXT(migration_001, "schema/migrations/001_parts_and_summaries.sql");
EMBED_TEXT(migration_002, "schema/migrations/002_digests_and_drops.sql");
EMBED_TEXT(grants_sql, "schema/grants.sql");
EMBED_TEXT(views_sql, "schema/views.sql");

static const char *const migrations[] = {migration_001, migration_002};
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
    // Without gap locks, nodes can insert parts while others are deleted.
    if (role == DB_MERGE &&
        !db_run(db, error, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"))
        return NULL;
    return g_steal_pointer(&db);
}

bool store_is_readable(const struct config *config)
{
    const char *path = config->database.accounts[DB_READ].password_file;
    return path && access(path, R_OK) == 0;
}

static char *account_name(struct db *db, const struct db_account *account)
{
    return g_strconcat(db_quote(db, account->user), "@", db_quote(db, account->from), NULL);
}

// Only for an account that is new: an old one's password is in use on other hosts.
static bool invent_password(struct db *db, const struct db_account *account, GPtrArray *made,
                            GError **error)
{
    const char *path = account->password_file;
    double known = 0;
    if (!path || access(path, F_OK) == 0 ||
        !db_number(db, &known, NULL, "SELECT COUNT(*) FROM mysql.user WHERE user = %s",
                   db_quote(db, account->user)) ||
        known > 0)
        return true;

    guchar bytes[24];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return FAIL(error, "no random bytes for a password: %s", g_strerror(errno));
    g_autofree char *password = g_base64_encode(bytes, sizeof bytes);
    g_autofree char *line = g_strconcat(password, "\n", NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0755);
    g_ptr_array_add(made, (void *)path);
    return g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static bool make_account(struct db *db, const struct config *config, enum db_role role,
                         struct migration *done, GError **error)
{
    const struct db_account *account = &config->database.accounts[role];
    g_autofree char *password = invent_password(db, account, done->password_files, error)
                                    ? db_password(account, error)
                                    : NULL;
    if (!password)
        return false;
    if (!password[0])
        return FAIL(error, "%s: database.%s.password_file must name a file that holds a password",
                    config->path, db_role_name(role));

    g_autofree char *name = account_name(db, account);
    const char *secret = db_quote(db, password);
    g_autoptr(GError) fault = NULL;
    if (db_run(db, &fault,
               "CREATE USER IF NOT EXISTS %s IDENTIFIED BY %s; ALTER USER %s IDENTIFIED BY %s%s",
               name, secret, name, secret, config->database.require_tls ? " REQUIRE SSL" : ""))
        return true;
    // This error quotes the statement.
    return db_error_code(db) == ER_PARSE_ERROR
               ? FAIL(error, "the server does not understand CREATE USER IF NOT EXISTS")
               : FAIL(error, "%s", fault->message);
}

// Runs one of schema/'s files, with the configuration's names for its {placeholders}.
static bool run_template(struct db *db, const struct config *config, const char *text,
                         GError **error)
{
    g_autoptr(GString) sql = g_string_new(text);
    for (enum db_role role = 0; role < DB_ADMIN; role++) {
        g_autofree char *placeholder = g_strconcat("{", db_role_name(role), "}", NULL);
        g_autofree char *name = account_name(db, &config->database.accounts[role]);
        g_string_replace(sql, placeholder, name, 0);
    }
    g_autoptr(GString) cluster = g_string_new(config->cluster);
    g_string_replace(cluster, "`", "``", 0);
    g_string_replace(sql, "{slurm}", config->database.slurm_name, 0);
    g_string_replace(sql, "{cluster_text}", db_quote(db, config->cluster), 0);
    g_string_replace(sql, "{cluster}", cluster->str, 0);
    return db_run(db, error, "%s", sql->str);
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

    for (enum db_role role = 0; role < DB_ADMIN; role++)
        if (!make_account(db, config, role, done, error))
            return false;

    // Nodes that were upgraded first sent parts that the merge could not read until now.
    return db_run(db, error,
                  "UPDATE part SET state = 'new', note = NULL "
                  "WHERE state = 'aside' AND note LIKE 'part of version %%'") &&
           run_template(db, config, grants_sql, error) &&
           grant_slurm_tables(db, config, &done->reads_slurm, error) &&
           (!done->reads_slurm || run_template(db, config, views_sql, error));
}
