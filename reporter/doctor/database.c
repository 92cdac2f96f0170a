// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>
#include <unistd.h>

#include "reporter/analysis/period.h"
#include "reporter/doctor/checkup.h"
#include "reporter/store/migrate.h"

enum { MERGE_LATE_SECONDS = 900, MOST_NODES_NAMED = 10 };

// Whether this user holds the role's password.
static bool check_password(struct checkup *checkup, enum db_role role)
{
    const char *path = checkup->config->database.accounts[role].password_file;
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return false;
    // The read account's may be shared with a group of staff.
    if (status.st_mode & (role == DB_READ ? S_IWGRP | S_IRWXO : S_IRWXG | S_IRWXO))
        checkup_fail(checkup, "password",
                     "chmod 600 it, put a new password in it, and run 'workviz db migrate'",
                     "%s is open to other users (mode %03o)", path, status.st_mode & 0777);
    return access(path, R_OK) == 0;
}

static struct db *check_account(struct checkup *checkup, enum db_role role)
{
    const struct config *config = checkup->config;
    g_autoptr(GError) error = NULL;
    struct db *db = db_connect(config, role, &error);
    if (db)
        checkup_ok("database", "the %s account reaches %s on %s%s", db_role_name(role),
                   config->database.name, config->database.host,
                   config->database.require_tls ? ", with TLS" : "");
    else
        checkup_fail(checkup, "database",
                     "see that the server is up and that workviz.yaml names it; on the server, "
                     "'workviz db migrate' makes the accounts and sets their passwords",
                     "the %s account: %s", db_role_name(role), error->message);
    return db;
}

static bool check_schema(struct checkup *checkup, struct db *db)
{
    g_autoptr(GError) error = NULL;
    double version = 0;
    if (!db_number(db, &version, &error, "SELECT IFNULL(MAX(version), 0) FROM migration"))
        checkup_fail(checkup, "schema", "run 'workviz db migrate'", "%s", error->message);
    else if (version != SCHEMA_VERSION)
        checkup_fail(checkup, "schema",
                     version < SCHEMA_VERSION ? "run 'workviz db migrate'"
                                              : "install the newer workviz on this host",
                     "version %.0f, and this workviz needs %d", version, SCHEMA_VERSION);
    else
        checkup_ok("schema", "version %d", SCHEMA_VERSION);
    return !error && version == SCHEMA_VERSION;
}

static bool check_parts(struct checkup *checkup, struct db *db, const char *cluster, GError **error)
{
    g_autoptr(MYSQL_RES) rows = db_query(
        db, error,
        "SELECT IFNULL(SUM(state = 'new'), 0), IFNULL(SUM(state = 'aside'), 0), "
        "IFNULL(MAX(IF(state = 'new', UNIX_TIMESTAMP() - UNIX_TIMESTAMP(received), 0)), 0), "
        "MAX(note) FROM part WHERE cluster = %s",
        cluster);
    if (!rows)
        return false;
    MYSQL_ROW row = mysql_fetch_row(rows);
    double oldest_seconds = g_ascii_strtod(row[2], NULL);
    if (oldest_seconds > checkup->config->merge.deadline_seconds + MERGE_LATE_SECONDS)
        checkup_fail(checkup, "backlog",
                     "run 'workviz merge', and enable workviz-merge.timer; parts that still wait "
                     "have no step in Slurm's accounting, so check that it stores steps",
                     "parts that wait for a merge: %s, the oldest for %.0f minutes", row[0],
                     oldest_seconds / 60);
    else
        checkup_ok("backlog", "parts that wait for a merge: %s", row[0]);
    if (strcmp(row[1], "0") != 0)
        checkup_warn(checkup, "backlog",
                     "see why with SELECT node, job_id, note FROM part WHERE state = 'aside', and "
                     "then delete those rows",
                     "parts set aside: %s, such as for '%s'", row[1], row[3] ? row[3] : "");
    return true;
}

// A node's count starts again when its folder is emptied, so its latest row is the one to show.
static bool check_drops(struct checkup *checkup, struct db *db, const char *cluster, GError **error)
{
    g_autoptr(MYSQL_RES) rows =
        db_query(db, error,
                 "SELECT node, kind, MAX(total), last_time FROM drop_count JOIN "
                 "(SELECT cluster, node, kind, MAX(last_time) AS last_time FROM drop_count WHERE "
                 "cluster = %s "
                 "AND last_time > UNIX_TIMESTAMP() - 30 * %d GROUP BY 1, 2, 3) AS latest "
                 "USING (cluster, node, kind, last_time) GROUP BY 1, 2, 4 ORDER BY 4 DESC, 1, 2",
                 cluster, DAY_SECONDS);
    if (!rows)
        return false;
    MYSQL_ROW row = NULL;
    for (int named = 0; named < MOST_NODES_NAMED && (row = mysql_fetch_row(rows)); named++) {
        int64_t last_time = g_ascii_strtoll(row[3], NULL, 10);
        (last_time > time(NULL) - DAY_SECONDS ? checkup_fail : checkup_warn)(
            checkup, "drops",
            strcmp(row[1], "part") == 0
                ? "its spool was full: see why it could not ship, or raise node.spool_most_mib"
                : "its run directory was full: see that workviz-node runs there, or raise "
                  "most_steps in plugstack.conf or the size of the directory's tmpfs",
            "%s has dropped %s %ss, the last at %s", row[0], row[2], row[1],
            time_text(last_time, "%F %R").text);
    }
    if (mysql_num_rows(rows) == 0)
        checkup_ok("drops", "no node has reported one in 30 days");
    else if (mysql_num_rows(rows) > MOST_NODES_NAMED)
        checkup_skip("drops", "the table drop_count has %llu more",
                     (unsigned long long)mysql_num_rows(rows) - MOST_NODES_NAMED);
    return true;
}

void check_database(struct checkup *checkup)
{
    g_autoptr(Db) reader = NULL;
    bool tried = false;
    for (enum db_role role = 0; role < DB_ROLE_COUNT; role++) {
        if (!check_password(checkup, role) || role == DB_ADMIN)
            continue;
        tried = true;
        g_autoptr(Db) db = check_account(checkup, role);
        if (db && !reader && role != DB_NODE)
            reader = g_steal_pointer(&db);
    }
    if (!tried && geteuid() == 0)
        checkup_warn(checkup, "database",
                     "on the database's host, run 'workviz db migrate'; elsewhere, copy the "
                     "password files from there, if this host needs any",
                     "none of the password files in %s is on this host", checkup->config->path);
    if (!reader) {
        checkup_skip("backlog", "the schema and the backlog need the merge or the read account");
        return;
    }

    g_autoptr(GError) error = NULL;
    const char *cluster = db_quote(reader, checkup->config->cluster);
    if (check_schema(checkup, reader) && !(check_parts(checkup, reader, cluster, &error) &&
                                           check_drops(checkup, reader, cluster, &error)))
        checkup_fail(checkup, "backlog", "run 'workviz db migrate', which renews the grants", "%s",
                     error->message);
}
