// SPDX-License-Identifier: GPL-2.0-or-later
// The server, as a command finds it, and the roll-ups that it reads.
#include "reporter/command/client.h"
#include "reporter/command/served.h"
#include "reporter/doctor/checkup.h"
#include "reporter/query/rolled.h"
#include "reporter/store/migrate.h"
#include "reporter/store/roll_ups.h"
#include "schema/base/shorthand.h"

static void check_answer(struct checkup *checkup)
{
    g_autoptr(GError) error = NULL;
    g_auto(Reply) reply = {0};
    if (client_ask(checkup->config, "jobs?start=today&limit=1&format=json", &reply, &error) &&
        reply.status == HTTP_OK)
        checkup_ok("server", "%s knows this user, and reads the database",
                   client_url(checkup->config));
    else if (error_code(error) == ERROR_UNSUPPORTED)
        checkup_skip("server", "commands on this host go without it: %s", error->message);
    else
        checkup_fail(
            checkup, "server",
            "see its log with 'journalctl -u workviz-serve'; serve.user must have one uid on "
            "every host, and the clocks must agree",
            "%s", error ? error->message : g_strchomp(reply.messages));
}

// Of the jobs that ended up to the day before yesterday.
static bool count_rolled(struct selection *selection, struct db *db, struct slurm_sql *sql,
                         double *rolled, double *all, GError **error)
{
    struct period ends = {1, day_around(time(NULL) - DAY_SECONDS).start};
    g_autofree char *rules = rolled_rules(selection, sql, error);
    g_autoptr(GArray) spans =
        rules
            ? roll_spans_list((struct roll_ups){db, selection->config->cluster, rules}, ends, error)
            : NULL;
    if (!spans)
        return false;
    EACH(const struct roll_span, span, spans)
        *rolled += (double)span->job_rows;
    return slurm_sql_count_ends(sql, ends, all, error);
}

static void check_roll_ups(struct checkup *checkup)
{
    g_autoptr(Db) db = store_connect(checkup->config, DB_READ, NULL);
    g_autoptr(SlurmSql) sql = db ? slurm_sql_open(db, checkup->config, NULL) : NULL;
    g_auto(Selection) selection = {.given.config_path = g_strdup(checkup->config->path)};
    g_autoptr(GError) error = NULL;
    double rolled = 0;
    double all = 0;
    if (db && !sql)
        checkup_warn(checkup, "roll-ups",
                     "keep both databases on one server; or, if Slurm has PrivateData, make "
                     "serve.user an operator",
                     "Slurm's tables cannot be read, so the server asks slurmdbd, which is slow");
    else if (db && !(selection_check(&selection, &error) && selection_open(&selection, &error) &&
                     count_rolled(&selection, db, sql, &rolled, &all, &error)))
        checkup_fail(checkup, "roll-ups", "run 'workviz db migrate'", "%s", error->message);
    else if (rolled < all)
        checkup_warn(checkup, "roll-ups",
                     "each merge makes some, if it can read the read password; 'workviz merge "
                     "--roll-up' makes all",
                     "they have %.0f of %.0f past jobs, so long views are slow", rolled, all);
    else if (db)
        checkup_ok("roll-ups", "they have all %.0f past jobs", all);
}

void check_server(struct checkup *checkup)
{
    const struct config *config = checkup->config;
    uid_t uid = 0;
    if (client_url(config))
        check_answer(checkup);
    else
        checkup_skip("server", "serve.url is not set, so commands go without one");
    if (!config->serve.listen)
        return;
    if (served_uid(config->serve.user, &uid) && uid == 0)
        checkup_warn(checkup, "server", "give it a user of its own, in serve.user and its unit",
                     "it runs as root, and needs no privilege");
    if (store_is_readable(config))
        check_roll_ups(checkup);
}
