// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>
#include <unistd.h>

#include "reporter/doctor/checkup.h"
#include "reporter/model/period.h"
#include "reporter/store/migrate.h"
#include "reporter/store/slurm_rights.h"

enum { MERGE_LATE_SECONDS = 900, PURGE_LATE_DAYS = 2, MOST_NAMED = 10 };

static bool is_late(const struct checkup *checkup, double waited_seconds)
{
    return waited_seconds > checkup->config->merge.deadline_seconds + MERGE_LATE_SECONDS;
}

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

static bool check_backlog(struct checkup *checkup, struct db *db, const char *cluster,
                          GError **error)
{
    g_autoptr(MYSQL_RES) rows =
        db_query(db, error,
                 "SELECT COUNT(id), IFNULL(UNIX_TIMESTAMP() - UNIX_TIMESTAMP(MIN(received)), 0) "
                 "FROM part WHERE cluster = %s AND state = 'new'",
                 cluster);
    if (!rows)
        return false;
    MYSQL_ROW row = mysql_fetch_row(rows);
    double oldest_seconds = g_ascii_strtod(row[1], NULL);
    if (is_late(checkup, oldest_seconds))
        checkup_fail(checkup, "backlog",
                     "run 'workviz merge', and enable workviz-merge.timer; parts that still wait "
                     "have no step in Slurm's accounting, so check that it stores steps",
                     "parts that wait for a merge: %s, the oldest for %.0f minutes", row[0],
                     oldest_seconds / 60);
    else
        checkup_ok("backlog", "parts that wait for a merge: %s", row[0]);
    return true;
}

static bool check_notes(struct checkup *checkup, struct db *db, const char *cluster, GError **error)
{
    g_autoptr(MYSQL_RES) rows =
        db_query(db, error,
                 "SELECT state = 'aside', COUNT(id), COUNT(DISTINCT job_id), "
                 "SUBSTRING_INDEX(GROUP_CONCAT(DISTINCT job_id ORDER BY job_id), ',', %d), "
                 "IFNULL(MAX(note), '') FROM part "
                 "WHERE cluster = %s AND (state = 'aside' OR note IS NOT NULL) GROUP BY 1",
                 MOST_NAMED, cluster);
    for (MYSQL_ROW row; rows && (row = mysql_fetch_row(rows));) {
        if (row[0][0] == '1')
            checkup_warn(checkup, "backlog",
                         "see why with SELECT node, job_id, note FROM part WHERE state = 'aside'; "
                         "once that is mended, 'workviz merge --retry' tries them again",
                         "parts set aside: %s, such as for '%s'", row[1], row[4]);
        else
            checkup_fail(checkup, "backlog", "remove the cause; each merge tries them again",
                         "jobs that could not be merged: %s (%s), such as for '%s'", row[2], row[3],
                         row[4]);
    }
    return rows != NULL;
}

// A node with a mistyped `cluster` sends parts that no merge looks for.
static bool check_other_clusters(struct checkup *checkup, struct db *db, const char *cluster,
                                 GError **error)
{
    g_autoptr(MYSQL_RES) rows = db_query(
        db, error,
        "SELECT cluster, COUNT(id), UNIX_TIMESTAMP() - UNIX_TIMESTAMP(MIN(received)), MIN(node), "
        "cluster IN (SELECT cluster FROM merge_lock) FROM part "
        "WHERE cluster != %s AND state = 'new' GROUP BY 1 ORDER BY 3 DESC",
        cluster);
    unsigned named = 0;
    for (MYSQL_ROW row; rows && named < MOST_NAMED && (row = mysql_fetch_row(rows));) {
        double oldest_seconds = g_ascii_strtod(row[2], NULL);
        bool late = is_late(checkup, oldest_seconds);
        bool was_merged = row[4][0] == '1';
        if (was_merged && !late)
            continue;
        named++;
        (late ? checkup_fail : checkup_warn)(
            checkup, "backlog",
            "run 'workviz merge' with that cluster's workviz.yaml, or correct 'cluster' in that of "
            "its nodes",
            "parts of cluster %s, %s: %s, such as from %s, the oldest for %.0f minutes", row[0],
            was_merged ? "that wait for its merge" : "which has never had a merge", row[1], row[3],
            oldest_seconds / 60);
    }
    return rows != NULL;
}

// The setting alone deletes nothing.
static bool check_retention(struct checkup *checkup, struct db *db, const char *cluster,
                            GError **error)
{
    double days = checkup->config->database.retention_days;
    double overdue = NAN;
    if (!isnan(days) &&
        !db_number(db, &overdue, error,
                   "SELECT 1 FROM summary FORCE INDEX (by_time) WHERE cluster = %s AND "
                   "start_time < UNIX_TIMESTAMP() - %.0f LIMIT 1",
                   cluster, (days + PURGE_LATE_DAYS) * DAY_SECONDS))
        return false;
    if (overdue == 1)
        checkup_warn(checkup, "retention", "run 'workviz db purge', and enable workviz-purge.timer",
                     "some summaries are older than database.retention_days");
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
    for (int named = 0; named < MOST_NAMED && (row = mysql_fetch_row(rows)); named++) {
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
    else if (mysql_num_rows(rows) > MOST_NAMED)
        checkup_skip("drops", "the table drop_count has %llu more",
                     (unsigned long long)mysql_num_rows(rows) - MOST_NAMED);
    return true;
}

static void check_reach(struct checkup *checkup, struct db *reader)
{
    g_autofree char *jobs = slurm_job_table(checkup->config);
    g_autoptr(MYSQL_RES) rows = db_query(reader, NULL, "SELECT submit_line FROM %s LIMIT 0", jobs);
    if (rows)
        checkup_fail(checkup, "database",
                     "run 'workviz db migrate', and revoke any right to Slurm's whole database",
                     "the read account can read users' command lines in %s", jobs);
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
        if (db && role == DB_READ)
            check_reach(checkup, db);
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
    if (check_schema(checkup, reader) && !(check_backlog(checkup, reader, cluster, &error) &&
                                           check_notes(checkup, reader, cluster, &error) &&
                                           check_other_clusters(checkup, reader, cluster, &error) &&
                                           check_retention(checkup, reader, cluster, &error) &&
                                           check_drops(checkup, reader, cluster, &error)))
        checkup_fail(checkup, "backlog", "run 'workviz db migrate', which renews the grants", "%s",
                     error->message);
}
