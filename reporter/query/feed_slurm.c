// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/feed_slurm.h"

#include "reporter/model/digest.h"
#include "reporter/query/rolled.h"
#include "reporter/read/slurm/controller.h"
#include "reporter/read/slurm/slurm_sql.h"
#include "reporter/read/slurm/slurmdb.h"
#include "reporter/store/migrate.h"
#include "reporter/store/summaries.h"

enum { MOST_RUNAWAYS_NAMED = 10 };

// Adds measurements to the jobs of slurmdbd, on their way to the sink.
struct join {
    struct selection *selection;
    struct job_sink sink;
    struct db *db;
    size_t digests;
    size_t crowded_out;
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
        g_autoptr(Digest) digest = digest_of(job, &fault);
        if (digest) {
            join->digests++;
            join->pooled_steps += digest_attach(digest, job, !join->selection->lists_steps);
        } else if (fault) {
            join->unread_digests++;
            g_clear_error(&join->unread_cause);
            join->unread_cause = fault;
        } else {
            join->crowded_out += digest_is_crowded_out(job);
        }
        if (!join->selection->config->node.publish_watts)
            job_forget_energy(job);
    }
    return join->sink.take(join->sink.context, jobs, count, error);
}

static struct job_query make_query(struct selection *selection, const GPtrArray *accounts)
{
    char **users = selection->filter.users;
    const struct viewer *viewer = selection->filter.viewer;
    bool sees_own = !viewer_sees_all(viewer) && g_hash_table_size(viewer->accounts) == 0;
    return (struct job_query){selection->period, accounts,
                              sees_own                             ? viewer->user
                              : users && g_strv_length(users) == 1 ? users[0]
                                                                   : NULL,
                              selection->observer, selection->skips_ledger};
}

// Summaries come over a second connection, a window at a time: joining them doubles the query's
// time.
struct window {
    struct db *db;
    const char *cluster;
    struct summaries *summaries;
    uint64_t first;
    uint64_t last;
    struct job_sink sink;
};

static bool attach_summaries(void *context, struct job *jobs, size_t count, GError **error)
{
    struct window *window = context;
    for (struct job *job = jobs; job < jobs + count; job++) {
        if (!window->summaries || job->db_index < window->first || job->db_index > window->last) {
            g_clear_pointer(&window->summaries, summaries_free);
            window->first = job->db_index;
            window->summaries = summaries_fetch_from(window->db, window->cluster, window->first,
                                                     &window->last, error);
            if (!window->summaries)
                return false;
        }
        summaries_attach(window->summaries, job);
        if (!window->sink.take(window->sink.context, job, 1, error))
            return false;
    }
    return true;
}

static bool read_chosen(struct selection *s, struct db *db, struct slurm_sql *sql,
                        const struct job_query *query, struct job_sink sink, GError **error)
{
    g_autoptr(GArray) rows = slurm_sql_find(sql, query, &s->choice, error);
    for (guint i = 0; rows && i < rows->len; i += SLURM_SQL_ROWS_AT_ONCE) {
        const uint64_t *indexes = &g_array_index(rows, uint64_t, i);
        size_t count = MIN(SLURM_SQL_ROWS_AT_ONCE, rows->len - i);
        g_autoptr(Summaries) summaries =
            summaries_fetch_rows(db, s->config->cluster, indexes, count, false, error);
        struct window window = {.summaries = summaries, .last = UINT64_MAX, .sink = sink};
        if (!summaries || !slurm_sql_scan_rows(sql, query, indexes, count,
                                               (struct job_sink){attach_summaries, &window}, error))
            return false;
    }
    return rows != NULL;
}

static bool read_sql(struct selection *s, struct db *db, struct slurm_sql *sql,
                     struct job_sink sink, GError **error)
{
    slurm_sql_account_tree(sql, s->filter.parents);
    g_autoptr(GPtrArray) accounts = filter_known_accounts(&s->filter);
    struct job_query query = make_query(s, accounts);
    if (!rolled_read(s, db, sql, error))
        return false;
    if (s->choice.ends)
        return read_chosen(s, db, sql, &query, sink, error);
    g_autoptr(Db) second = db_connect(s->config, DB_READ, error);
    struct window window = {second, s->config->cluster, .sink = sink};
    bool read =
        second && slurm_sql_scan(sql, &query, (struct job_sink){attach_summaries, &window}, error);
    g_clear_pointer(&window.summaries, summaries_free);
    return read;
}

static gboolean has_hyphen(void *account, void *value, void *context)
{
    (void)value;
    (void)context;
    return strchr(account, '-') != NULL;
}

static bool read_slurmdb(struct selection *s, struct job_sink sink, GError **error)
{
    g_autoptr(Slurmdb) slurm = slurmdb_open(s->config->cluster, error);
    if (!slurm || (s->filter.accounts && !slurmdb_account_tree(slurm, s->filter.parents, error)))
        return false;
    g_autoptr(GPtrArray) accounts = filter_known_accounts(&s->filter);
    struct job_query query = make_query(s, accounts);
    if (!slurmdb_scan(slurm, &query, sink, error))
        return false;
    // Only the tree can tell whether a sub-budget's project is an account.
    const struct labeller *labeller = s->labeller;
    bool needs_tree =
        labeller->accounts && (labeller->areas || labeller->level ||
                               g_hash_table_find(labeller->accounts, has_hyphen, NULL));
    return s->filter.accounts || !needs_tree ||
           slurmdb_account_tree(slurm, s->filter.parents, error);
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
                           "their job's other such steps, so that lost energy is unknown: %zu.",
                           join.pooled_steps);
    if (join.crowded_out > 0)
        selection_add_note(
            s, "Jobs with no digest, where another tool's comment may have its place: %zu.",
            join.crowded_out);
    if (join.unread_cause)
        selection_add_note(s, "Jobs left unmeasured for a %s: %zu.", join.unread_cause->message,
                           join.unread_digests);
    g_clear_error(&join.unread_cause);
    return read;
}

static bool read_jobs(struct selection *s, struct job_sink sink, GError **error)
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
            return sql && read_sql(s, db, sql, sink, error);
    }
    return read_slurmdb(s, (struct job_sink){join_summaries, &(struct join){s, sink, .db = db}},
                        error);
}

// Keeps the jobs that have no end, on their way to the sink.
struct watch {
    struct selection *selection;
    struct job_sink sink;
    GArray *open; // struct open_job
};

static bool watch_jobs(void *context, struct job *jobs, size_t count, GError **error)
{
    struct watch *watch = context;
    for (const struct job *job = jobs; job < jobs + count; job++)
        if (job->allocation.end == 0 && job->allocation.start != 0 &&
            filter_takes(&watch->selection->filter, job->user, job->account, job->partition,
                         job->qos))
            g_array_append_vals(watch->open, &(struct open_job){job->id, job->uid}, 1);
    return watch->sink.take(watch->sink.context, jobs, count, error);
}

static void note_runaways(struct selection *s, GArray *open)
{
    controller_keep_runaways(s->config, open);
    g_autoptr(GString) ids = g_string_new(NULL);
    for (guint i = 0; i < MIN(open->len, MOST_RUNAWAYS_NAMED); i++)
        g_string_append_printf(ids, "%s%u", i ? ", " : "",
                               g_array_index(open, struct open_job, i).id);
    if (open->len > MOST_RUNAWAYS_NAMED)
        g_string_append_printf(ids, " and %u more", open->len - MOST_RUNAWAYS_NAMED);
    if (open->len > 0)
        selection_add_note(s,
                           "Runaway jobs, which the accounting has as running and slurmctld does "
                           "not know, count until now: %s. 'sacctmgr show runawayjobs' ends them.",
                           ids->str);
}

struct capacity feed_capacity(const struct selection *selection)
{
    g_autoptr(Slurmdb) slurm = slurmdb_open(selection->config->cluster, NULL);
    return slurm ? slurmdb_capacity(slurm, selection->period) : (struct capacity){0};
}

bool feed_slurm(struct selection *s, struct job_sink sink, GError **error)
{
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(struct open_job));
    if (!read_jobs(s, (struct job_sink){watch_jobs, &(struct watch){s, sink, open}}, error))
        return false;
    // Asking slurmctld for all its jobs is too much to do for every page.
    if (!s->viewer && !s->choice.ends)
        note_runaways(s, open);
    g_autoptr(GList) accounts = g_hash_table_get_keys(s->filter.parents);
    for (const GList *item = accounts; item && s->labeller->accounts; item = item->next)
        g_hash_table_add(s->labeller->accounts, g_strdup(item->data));
    return true;
}
