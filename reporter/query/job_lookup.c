// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/job_lookup.h"

#include <math.h>

#include "reporter/findings/job_rules.h"
#include "reporter/model/digest.h"
#include "reporter/query/charge.h"
#include "reporter/query/feed.h"
#include "reporter/read/slurm/slurmdb.h"
#include "reporter/store/migrate.h"
#include "reporter/store/summaries.h"
#include "reporter/usage/apportion.h"
#include "schema/base/order.h"
#include "schema/base/text.h"

struct lookup {
    const struct job_request *request;
    struct job_selector selector;
    char *job;        // as named, without its step
    const char *step; // NULL for all
    const struct config *config;
    struct db *db; // NULL for a user who has only the digests
    size_t jobs_found;
    unsigned most_attempts;
    struct job_answer *answer;
};

// JOBID[_TASK|+OFFSET][.STEP]
static bool parse_job(const char *text, struct job_selector *selector, const char **step)
{
    if (!g_regex_match_simple("^[1-9][0-9]{0,8}([_+][0-9]{1,9})?"
                              "(\\.([0-9]+(\\+[0-9]+)?|batch|interactive))?$",
                              text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return false;
    char *end = NULL;
    *selector = job_selector((uint32_t)strtoul(text, &end, 10));
    if (*end == '_')
        selector->array_task = (uint32_t)strtoul(end + 1, &end, 10);
    else if (*end == '+')
        selector->het_offset = (uint32_t)strtoul(end + 1, &end, 10);
    *step = *end ? end + 1 : NULL;
    return true;
}

// One row of the job, with what is known of it.
struct run {
    struct job *job;
    const struct summaries *stored; // NULL for a user who has only the digests
    const struct digest *digest;
    unsigned attempt;
    unsigned attempts;
};

// NULL if the database holds no part of the step.
static const char *state_of_parts(const struct lookup *lookup, const struct job *job,
                                  const struct job_step *step)
{
    double waiting = NAN;
    db_number(lookup->db, &waiting, NULL,
              "SELECT MAX(state != 'aside') FROM part WHERE cluster = %s AND job_id = %u AND "
              "step_id = %d",
              db_quote(lookup->db, lookup->config->cluster), job->id, step->id);
    if (isnan(waiting))
        return NULL;
    return waiting > 0 ? "it is not merged yet; its parts are waiting for 'workviz merge'"
                       : "its parts were set aside; 'workviz doctor' tells why";
}

static const char *why_unknown(const struct lookup *lookup, const struct run *run,
                               const struct job_step *step)
{
    const struct allocation *whole = &run->job->allocation;
    int64_t end = lookup->db && step->allocation.end ? step->allocation.end : whole->end;
    if (lookup->request->input)
        return "a file of accounting has no summary of where its ranks waited";
    if (step->allocation.end == 0 && whole->end == 0)
        return "it is still running";
    if (!lookup->db && whole->end == 0)
        return "the job's digest is written only when the job has ended";
    const char *parts = lookup->db ? state_of_parts(lookup, run->job, step) : NULL;
    if (parts)
        return parts;
    if (!step->charge.known && step->id >= 0 && step->allocation.start != 0)
        return "it has no summary, and is taken for a probe of 'workviz top'";
    if (run->digest)
        return "the job's digest has nothing of it; it was not given --workviz, or did not fit";
    if (!lookup->db && digest_is_crowded_out(run->job))
        return "it was not given --workviz, or is not merged yet, or another tool's comment has "
               "the place of the job's digest; see your own copy with 'workviz show'";
    if ((double)(time(NULL) - end) < lookup->config->merge.deadline_seconds)
        return "if it was given --workviz, it is not merged yet; try again in a few minutes";
    return lookup->db ? "it ran without --workviz, or its nodes have not sent their parts"
                      : "the job has no digest; it was not given --workviz, or is not merged yet";
}

static struct summary *summary_from_accounting(const struct lookup *lookup, const struct run *run,
                                               const struct job_step *step)
{
    const struct charge *charge = &step->charge;
    struct summary *summary = summary_new();
    summary_identify(summary, run->job, step);
    summary->start_time = (double)(charge->known ? charge->start : step->allocation.start);
    summary->nodes = step->allocation.nodes;
    summary->reason = why_unknown(lookup, run, step);
    if (charge->known && step->allocation.end != 0)
        summary->elapsed_seconds = charge->seconds;
    return summary;
}

// What only the accounting can tell, as the reports have it.
static void add_accounting(struct summary *summary, const struct run *run,
                           const struct job_step *step)
{
    const struct charge *charge = &step->charge;
    summary->name = summary_text(summary, step_program(step, summary->executable));
    summary->job_label = summary_text(summary, run->job->label);
    summary->state = summary_text(summary, charge->known ? charge->state : step->allocation.state);
    summary->node_hours = charge->known ? charge->node_seconds / 3600 : NAN;
    summary->attempt = run->attempts > 1 ? (double)run->attempt : NAN;
    summary->attempts = run->attempts > 1 ? (double)run->attempts : NAN;
    if (charge->known)
        summary->nodes = charge->nodes;
    summary_settle_energy(summary, step);
}

static bool is_asked_for(const struct lookup *lookup, const struct job_step *step)
{
    return !lookup->step || strcmp(lookup->step, step_label(step->id, step->component).text) == 0 ||
           strcmp(lookup->step, step_label(step->id, NO_COMPONENT).text) == 0;
}

// Numbered steps first: as unsigned numbers, the other ids are the largest.
static int by_step_id(const void *left, const void *right)
{
    const struct job_step *a = left;
    const struct job_step *b = right;
    if (a->id != b->id)
        return (uint32_t)a->id < (uint32_t)b->id ? -1 : 1;
    return ORDER(a->component, b->component);
}

static bool add_steps(struct lookup *lookup, const struct run *run, GError **error)
{
    const struct job *job = run->job;
    for (size_t i = 0; i < job->step_count; i++) {
        const struct job_step *step = &job->steps[i];
        struct summary *summary = NULL;
        if (step->id == STEP_EXTERN || !is_asked_for(lookup, step))
            continue;
        if (run->digest)
            summary = digest_summary(run->digest, job, step);
        else if (run->stored && !summaries_detail(run->stored, job, step, &summary, error))
            return false;
        // A script that only started other steps is not worth a place beside them.
        if (!summary && step->id < 0 && !lookup->step && job->steps[0].id >= 0 &&
            job->steps[0].charge.known)
            continue;
        summary = summary ? summary : summary_from_accounting(lookup, run, step);
        add_accounting(summary, run, step);
        g_ptr_array_add(lookup->answer->summaries, summary);
    }
    return true;
}

// Slurm keeps a row for each time that a job was requeued. Ids also come round again.
static bool is_same_job(const struct job *a, const struct job *b)
{
    return a->id == b->id && a->uid == b->uid && g_strcmp0(a->label, b->label) == 0 &&
           g_strcmp0(a->allocation.name, b->allocation.name) == 0;
}

static void count_attempts(struct run *runs, size_t count)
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

static bool attach_measurements(const struct lookup *lookup, struct run *run, GPtrArray *digests,
                                GError **error)
{
    struct job *job = run->job;
    if (job->step_count > 1)
        qsort(job->steps, job->step_count, sizeof *job->steps, by_step_id);
    if (run->stored) {
        summaries_attach(run->stored, job);
        return true;
    }
    g_autoptr(GError) fault = NULL;
    struct digest *digest = digest_of(job, &fault);
    g_ptr_array_add(digests, digest);
    run->digest = digest;
    if (digest)
        digest_attach(digest, job, true);
    if (!lookup->config->node.publish_watts)
        job_forget_energy(job);
    return !fault || FAIL(error, "job %u has a %s", job->id, fault->message);
}

static bool is_chosen(struct lookup *lookup, const struct run *run)
{
    lookup->most_attempts = MAX(lookup->most_attempts, run->attempts);
    return lookup->request->attempt == 0 || lookup->request->attempt == MAX(run->attempt, 1);
}

static void add_to_report(const struct lookup *lookup, const struct job *job)
{
    struct job_use use = apportion_whole(job, time(NULL));
    job_report_add(lookup->answer->report, lookup->config, job, &use);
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

static bool take_jobs(void *context, struct job *jobs, size_t count, GError **error)
{
    struct lookup *lookup = context;
    g_autoptr(Summaries) stored =
        lookup->db ? summaries_fetch(lookup->db, lookup->config->cluster, jobs, count, true, error)
                   : NULL;
    if (lookup->db && !stored)
        return false;
    lookup->jobs_found = count;

    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(free_digest);
    g_autoptr(GArray) rows = g_array_sized_new(false, false, sizeof(struct run), (guint)count);
    struct run *runs = (struct run *)g_array_set_size(rows, (guint)count)->data;
    for (size_t i = 0; i < count; i++) {
        runs[i] = (struct run){&jobs[i], .stored = stored};
        if (!attach_measurements(lookup, &runs[i], digests, error))
            return false;
    }
    g_auto(Controller) controller = {0};
    charge_jobs(lookup->config, &controller, jobs, count);
    count_attempts(runs, count);
    for (size_t i = 0; i < count; i++) {
        if (!is_chosen(lookup, &runs[i]))
            continue;
        if (!add_steps(lookup, &runs[i], error))
            return false;
        if (!is_superseded(&jobs[i], jobs + count))
            add_to_report(lookup, &jobs[i]);
    }
    return true;
}

static bool ask_slurm(struct lookup *lookup, GError **error)
{
    const char *path = lookup->request->config_path;
    g_autoptr(Config) config = config_load_optional(path ? path : config_named_path(), error);
    bool staff = config && store_is_readable(config);
    g_autoptr(Db) db = staff ? store_connect(config, DB_READ, error) : NULL;
    if (!config || (staff && !db))
        return false;
    g_autoptr(Slurmdb) slurm = slurmdb_open(config->cluster, error);
    g_autoptr(GArray) selectors = g_array_new(false, false, sizeof lookup->selector);
    g_array_append_val(selectors, lookup->selector);
    lookup->config = config;
    lookup->db = db;
    if (!slurm || !slurmdb_select(slurm, selectors, (struct job_sink){take_jobs, lookup}, error))
        return false;
    job_report_finish(lookup->answer->report, config);
    return true;
}

// A bare id also names the members of the array or the heterogeneous job that it leads.
static bool is_named(const struct lookup *lookup, const struct job *job)
{
    bool bare = !strpbrk(lookup->job, "_+");
    if (job->label && g_str_has_prefix(job->label, lookup->job))
        return strchr(bare ? "_+" : "", job->label[strlen(lookup->job)]) != NULL;
    return bare && job->id == lookup->selector.id;
}

static void take_from_file(void *context, struct job *job)
{
    struct lookup *lookup = context;
    if (!is_named(lookup, job))
        return;
    lookup->jobs_found++;
    if (job->step_count > 1)
        qsort(job->steps, job->step_count, sizeof *job->steps, by_step_id);
    jobs_charge(job, 1, time(NULL));
    add_steps(lookup, &(struct run){.job = job}, NULL);
    add_to_report(lookup, job);
}

static bool read_file(struct lookup *lookup, GError **error)
{
    g_auto(Selection) selection = {.given.input = g_strdup(lookup->request->input),
                                   .given.config_path = g_strdup(lookup->request->config_path),
                                   .observer = lookup->request->observer};
    if (!selection_check(&selection, error) || !selection_open(&selection, error))
        return false;
    lookup->config = selection.config;
    if (!feed_records(&selection, (struct feed_sinks){take_from_file, .context = lookup}, error))
        return false;
    job_report_finish(lookup->answer->report, selection.config);
    return true;
}

bool job_is_named(const char *text)
{
    return parse_job(text, &(struct job_selector){0}, &(const char *){NULL});
}

bool job_look_up(const struct job_request *request, struct job_answer *answer, GError **error)
{
    const char *name = request->name;
    g_autofree char *job = g_strndup(name, strcspn(name, "."));
    struct lookup lookup = {request, .job = job, .most_attempts = 1, .answer = answer};
    if (!parse_job(name, &lookup.selector, &lookup.step))
        return FAIL_AS(error, ERROR_BAD_INPUT, "'%s' does not name a job", name);
    *answer = (struct job_answer){job_report_new(job), g_ptr_array_new_with_free_func(summary_free),
                                  lookup.step != NULL};
    if (!(request->input ? read_file : ask_slurm)(&lookup, error))
        return false;

    const char *source = request->input ? request->input : "Slurm's accounting";
    if (lookup.jobs_found == 0)
        return FAIL_AS(error, ERROR_NOT_FOUND, "%s has no job %s", source, name);
    if (request->attempt > lookup.most_attempts)
        return FAIL_AS(error, ERROR_NOT_FOUND, "job %s has %u attempt%s", name,
                       lookup.most_attempts, plural(lookup.most_attempts));
    if (answer->summaries->len > 0 || !lookup.step)
        return true;
    return request->attempt ? FAIL_AS(error, ERROR_NOT_FOUND, "attempt %u has no step %s",
                                      request->attempt, name)
                            : FAIL_AS(error, ERROR_NOT_FOUND, "%s has no step %s", source, name);
}
