// SPDX-License-Identifier: GPL-2.0-or-later
// Looks a job up in Slurm's accounting, with its summaries or else its digest.
#include "reporter/findings/job_rules.h"
#include "reporter/model/digest.h"
#include "reporter/query/charge.h"
#include "reporter/query/job_answer.h"
#include "reporter/query/job_ending.h"
#include "reporter/query/selection.h"
#include "reporter/query/viewer_query.h"
#include "reporter/read/slurm/slurm_sql.h"
#include "reporter/store/migrate.h"
#include "reporter/store/summaries.h"

struct asking {
    struct lookup *lookup;
    struct db *db;                  // NULL for a user who has only the digests
    const struct summaries *stored; // likewise
    const struct digest *digest;    // of the row in hand
    struct job_ending *ending;      // NULL unless the job's script has just ended
    const struct viewer *viewer;
};

// NULL if the database holds no part of the step.
static const char *state_of_parts(const struct asking *asking, const struct job *job,
                                  const struct job_step *step)
{
    double waiting = NAN;
    db_number(asking->db, &waiting, NULL,
              "SELECT MAX(state != 'aside') FROM part WHERE cluster = %s AND job_id = %u AND "
              "step_id = %d",
              db_quote(asking->db, asking->lookup->config->cluster), job->id, step->id);
    if (isnan(waiting))
        return NULL;
    return waiting > 0 ? "it is not merged yet; its parts are waiting for 'workviz merge'"
                       : "its parts were set aside; 'workviz doctor' tells why";
}

static const char *why_unknown(const void *context, const struct job *job,
                               const struct job_step *step)
{
    const struct asking *asking = context;
    const struct allocation *whole = &job->allocation;
    int64_t end = asking->db && step->allocation.end ? step->allocation.end : whole->end;
    if (step->allocation.end == 0 && whole->end == 0)
        return "it is still running";
    if (!asking->db && whole->end == 0)
        return "the job's digest is written only when the job has ended";
    const char *parts = asking->db ? state_of_parts(asking, job, step) : NULL;
    if (parts)
        return parts;
    if (!step->charge.known && step->id >= 0 && step->allocation.start != 0)
        return "it has no summary, and is taken for a probe of 'workviz top'";
    if (asking->digest)
        return "the job's digest has nothing of it; it was not given --workviz, or did not fit";
    if (!asking->db && digest_is_crowded_out(job))
        return "it was not given --workviz, or is not merged yet, or another tool's comment has "
               "the place of the job's digest; see your own copy with 'workviz show'";
    if ((double)(time(NULL) - end) < asking->lookup->config->merge.deadline_seconds)
        return "it is not merged yet, or its nodes keep no record; try again in a few minutes";
    return asking->db ? "it ran without --workviz, or its nodes have not sent their parts"
                      : "the job has no digest; it was not given --workviz, or is not merged yet";
}

static bool load_summary(const void *context, const struct job *job, const struct job_step *step,
                         struct summary **summary, GError **error)
{
    const struct asking *asking = context;
    if (asking->digest)
        *summary = digest_summary(asking->digest, job, step);
    if (asking->stored && !summaries_detail(asking->stored, job, step, summary, error))
        return false;
    if (*summary && !viewer_sees_energy(asking->viewer))
        summary_forget_energy(*summary);
    return true;
}

// Slurm keeps a row for each time that a job was requeued. Ids also come round again.
static bool is_same_job(const struct job *a, const struct job *b)
{
    return a->id == b->id && a->uid == b->uid && g_strcmp0(a->label, b->label) == 0 &&
           g_strcmp0(a->allocation.name, b->allocation.name) == 0;
}

static void count_attempts(struct job_run *runs, size_t count)
{
    for (size_t first = 0, next = 0; first < count; first = next) {
        unsigned attempts = 0;
        for (; next < count && is_same_job(runs[first].job, runs[next].job); next++) {
            const struct job *job = runs[next].job;
            attempts += job->allocation.start != 0 && job->allocation.nodes != 0 && !job->before;
            runs[next].attempt = attempts;
        }
        for (size_t i = first; i < next; i++)
            runs[i].attempts = attempts;
    }
}

static void free_digest(void *digest)
{
    if (digest)
        digest_free(digest);
}

static bool attach_measurements(const struct asking *asking, struct job *job, GPtrArray *digests,
                                GError **error)
{
    g_autoptr(GError) fault = NULL;
    struct digest *digest = asking->stored || asking->ending ? NULL : digest_of(job, &fault);
    g_ptr_array_add(digests, digest);
    job_sort_steps(job);
    if (asking->stored)
        summaries_attach(asking->stored, job);
    else if (digest)
        digest_attach(digest, job, true);
    if (asking->stored ? !viewer_sees_energy(asking->viewer)
                       : !asking->lookup->config->node.publish_watts)
        job_forget_energy(job);
    return !fault || FAIL(error, "job %u has a %s", job->id, fault->message);
}

static bool is_chosen(struct lookup *lookup, const struct job_run *run)
{
    lookup->most_attempts = MAX(lookup->most_attempts, run->attempts);
    return lookup->request->attempt == 0 || lookup->request->attempt == MAX(run->attempt, 1);
}

// Whether a later row goes on with it after a resize, or is of another job that has had its id
// since.
static bool is_superseded(const struct job *job, const struct job *end)
{
    for (const struct job *later = job + 1; later < end && later->id == job->id; later++)
        if (later->before == job || (!is_same_job(job, later) && !job->label == !later->label &&
                                     job->allocation.start != 0 && later->allocation.start != 0))
            return true;
    return false;
}

// The others are as if they had never been.
static size_t keep_visible(const struct viewer *viewer, struct job *jobs, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct job job = jobs[i];
        if (viewer_sees(viewer, job.user, job.account)) {
            jobs[i] = jobs[kept];
            jobs[kept++] = job;
        }
    }
    return kept;
}

static bool take_jobs(void *context, struct job *jobs, size_t count, GError **error)
{
    struct asking *asking = context;
    struct lookup *lookup = asking->lookup;
    count = keep_visible(asking->viewer, jobs, count);
    if (asking->ending && !job_ending_apply(asking->ending, jobs, count))
        return true;
    g_autoptr(Summaries) stored =
        asking->db ? summaries_fetch(asking->db, lookup->config->cluster, jobs, count, true, error)
                   : NULL;
    if (asking->db && !stored)
        return false;
    asking->stored = stored;
    lookup->jobs_found = count;

    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(free_digest);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct job_run));
    struct job_run *runs = (struct job_run *)g_array_set_size(rows, (guint)count)->data;
    for (size_t i = 0; i < count; i++) {
        runs[i] = (struct job_run){.job = &jobs[i]};
        if (!attach_measurements(asking, &jobs[i], digests, error))
            return false;
    }
    g_auto(Controller) controller = {0};
    charge_jobs(lookup->config, &controller, jobs, count);
    count_attempts(runs, count);
    for (size_t i = 0; i < count; i++) {
        asking->digest = digests->pdata[i];
        if (!is_chosen(lookup, &runs[i]) ||
            (asking->ending && !job_ending_is_of(asking->ending, &jobs[i])))
            continue;
        if (!answer_add_steps(lookup, runs[i],
                              (struct step_source){load_summary, why_unknown, asking}, error))
            return false;
        if (!is_superseded(&jobs[i], jobs + count))
            answer_add_to_report(lookup, &jobs[i]);
    }
    return true;
}

static bool ask_slurmdbd(struct asking *asking, struct job_selector selector, GError **error)
{
    g_autoptr(Slurmdb) slurm = slurmdb_open(asking->lookup->config->cluster, error);
    g_autoptr(GArray) selectors = g_array_new(false, false, sizeof selector);
    g_array_append_val(selectors, selector);
    do {
        if (!slurm ||
            !slurmdb_select(slurm, selectors, (struct job_sink){take_jobs, asking}, error))
            return false;
    } while (asking->ending && asking->lookup->jobs_found == 0 &&
             job_ending_wait(asking->ending, slurm));
    return true;
}

bool job_ask_slurm(struct lookup *lookup, GError **error)
{
    const struct job_request *request = lookup->request;
    g_autoptr(Config) config = config_load_optional(
        request->config_path ? request->config_path : config_named_path(), error);
    bool staff = config && !request->ending && store_is_readable(config);
    g_autoptr(Db) db = staff ? store_connect(config, DB_READ, error) : NULL;
    if (!config || (staff && !db))
        return false;
    g_autoptr(Viewer) viewer = request->viewer ? viewer_read(config, request->viewer, error) : NULL;
    if (request->viewer && !viewer)
        return false;
    g_autoptr(Labeller) labeller = labeller_of_site(config, false, NULL);
    g_autoptr(JobEnding) ending =
        request->ending ? job_ending_new(lookup->id, request->ending) : NULL;
    struct job_selector selector = job_selector(lookup->id);
    if (lookup->separator)
        *(lookup->separator == '_' ? &selector.array_task : &selector.het_offset) = lookup->member;
    lookup->config = config;
    lookup->labeller = labeller;
    struct asking asking = {lookup, db, .ending = ending, viewer};
    // Under PrivateData, slurmdbd would show the server's own user nothing.
    g_autoptr(SlurmSql) sql = viewer && db ? slurm_sql_open(db, config, NULL) : NULL;
    if (sql ? !slurm_sql_select(sql, selector, (struct job_sink){take_jobs, &asking}, error)
            : !ask_slurmdbd(&asking, selector, error))
        return false;
    job_report_finish(lookup->answer->report, config);
    return true;
}
