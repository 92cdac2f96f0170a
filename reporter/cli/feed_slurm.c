// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/feed_slurm.h"

#include "reporter/analysis/digest/digest.h"
#include "reporter/cli/progress.h"
#include "reporter/source/slurm/slurm_sql.h"
#include "reporter/source/slurm/slurmdb.h"
#include "reporter/store/migrate.h"
#include "reporter/store/summaries.h"

// Adds measurements to the jobs of slurmdbd, on their way to the sink.
struct join {
    struct selection *selection;
    struct job_sink sink;
    struct db *db;
    size_t digests;
    size_t pooled_steps;
    size_t unread_digests;
    GError *unread_cause;
};

static bool join_summaries(void *context, struct job *jobs, size_t count, GError **error)
{
    struct join *join = context;
    g_autoptr(Summaries) summaries =
        summaries_fetch(join->db, join->selection->config->cluster, jobs, count, false, error);
    for (size_t i = 0; summaries && i < count; i++)
        summaries_attach(summaries, &jobs[i]);
    return summaries && join->sink.take(join->sink.context, jobs, count, error);
}

static bool join_digests(void *context, struct job *jobs, size_t count, GError **error)
{
    struct join *join = context;
    for (struct job *job = jobs; job < jobs + count; job++) {
        if (!filter_takes(&join->selection->filter, job->user, job->account, job->partition,
                          job->qos))
            continue;
        GError *fault = NULL;
        g_autoptr(Digest) digest = digest_read(job->row.admin_comment, &fault);
        if (digest) {
            join->digests++;
            join->pooled_steps += digest_attach(digest, job, !join->selection->lists_steps);
        } else if (fault) {
            join->unread_digests++;
            g_clear_error(&join->unread_cause);
            join->unread_cause = fault;
        }
    }
    return join->sink.take(join->sink.context, jobs, count, error);
}

static struct job_query make_query(struct selection *selection, const GPtrArray *accounts)
{
    char **users = selection->filter.users;
    return (struct job_query){selection->period, accounts,
                              users && g_strv_length(users) == 1 ? users[0] : NULL, progress_show};
}

static bool read_sql(struct selection *s, struct slurm_sql *sql, struct job_sink sink,
                     GError **error)
{
    slurm_sql_account_tree(sql, s->filter.parents);
    g_autoptr(GPtrArray) accounts = filter_known_accounts(&s->filter);
    struct job_query query = make_query(s, accounts);
    return slurm_sql_scan(sql, &query, sink, error);
}

static bool read_slurmdb(struct selection *s, struct job_sink sink, GError **error)
{
    g_autoptr(Slurmdb) slurm = slurmdb_open(s->config->cluster, error);
    if (!slurm || (s->filter.accounts && !slurmdb_account_tree(slurm, s->filter.parents, error)))
        return false;
    g_autoptr(GPtrArray) accounts = filter_known_accounts(&s->filter);
    struct job_query query = make_query(s, accounts);
    return slurmdb_scan(slurm, &query, sink, error);
}

static bool read_digests(struct selection *s, struct job_sink sink, GError **error)
{
    struct join join = {s, .sink = sink};
    bool read = read_slurmdb(s, (struct job_sink){join_digests, &join}, error);
    if (join.digests > 0)
        selection_add_note(s, "Lost time comes from the digests of jobs that have ended, so "
                              "applications are known only by the names of their steps.");
    else
        selection_add_note(s, "Lost time is unknown: these jobs have no digests, and their "
                              "summaries need the password of the database's read account.");
    if (join.pooled_steps > 0)
        selection_add_note(s,
                           "Steps that a digest has no room to list, and that take the mean of "
                           "their job's other such steps: %zu.",
                           join.pooled_steps);
    if (join.unread_cause)
        selection_add_note(s, "Jobs left unmeasured for a %s: %zu.", join.unread_cause->message,
                           join.unread_digests);
    g_clear_error(&join.unread_cause);
    return read;
}

bool feed_slurm(struct selection *s, struct job_sink sink, GError **error)
{
    if (s->source != SOURCE_SQL && !store_is_readable(s->config))
        return read_digests(s, sink, error);
    g_autoptr(Db) db = store_connect(s->config, DB_READ, error);
    if (!db)
        return false;
    if (s->source != SOURCE_SLURMDB) {
        g_autoptr(SlurmSql) sql =
            slurm_sql_open(db, s->config, s->source == SOURCE_SQL ? error : NULL);
        if (sql || s->source == SOURCE_SQL)
            return sql && read_sql(s, sql, sink, error);
    }
    return read_slurmdb(s, (struct job_sink){join_summaries, &(struct join){s, sink, .db = db}},
                        error);
}
