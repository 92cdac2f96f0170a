// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/job.h"

#include <math.h>

#include "reporter/analysis/digest/digest.h"
#include "reporter/cli/present.h"
#include "reporter/source/slurm/slurmdb.h"
#include "reporter/store/migrate.h"
#include "reporter/store/summaries.h"
#include "schema/order.h"

struct lookup {
    const char *step; // NULL for all
    const struct config *config;
    struct db *db; // NULL for a user who has only the digests
    size_t jobs_found;
    GPtrArray *summaries;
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

static const char *why_unknown(const struct lookup *lookup, const struct job *job,
                               const struct job_step *step)
{
    if (step->allocation.end == 0 && job->allocation.end == 0)
        return "it is still running";
    if (lookup->db)
        return "it ran without --workviz, or its parts have not been merged yet";
    return job->allocation.end == 0 ? "the job's digest is written only when the job has ended"
                                    : "it ran without --workviz, or the job has no digest of it";
}

static struct summary *summary_from_accounting(const struct lookup *lookup, const struct job *job,
                                               const struct job_step *step)
{
    const struct allocation *allocation = &step->allocation;
    struct summary *summary = summary_new();
    summary_identify(summary, job, step);
    summary->start_time = (double)allocation->start;
    summary->nodes = allocation->nodes;
    summary->reason = why_unknown(lookup, job, step);
    if (allocation->end != 0)
        summary->elapsed_seconds = (double)(allocation->end - allocation->start);
    return summary;
}

static bool is_asked_for(const struct lookup *lookup, const struct job_step *step)
{
    if (!lookup->step)
        return g_strcmp0(step->allocation.name, TOP_STEP_NAME) != 0;
    return strcmp(lookup->step, step_label(step->id, step->component).text) == 0 ||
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

static bool add_steps(struct lookup *lookup, const struct summaries *stored, struct job *job,
                      GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Digest) digest = stored ? NULL : digest_read(job->row.admin_comment, &fault);
    if (fault)
        return FAIL(error, "job %u has a %s", job->id, fault->message);
    job->shape = config_shape(lookup->config, job->partition);
    if (job->step_count > 1)
        qsort(job->steps, job->step_count, sizeof *job->steps, by_step_id);
    for (size_t i = 0; i < job->step_count; i++) {
        const struct job_step *step = &job->steps[i];
        struct summary *summary = NULL;
        if (step->id == STEP_EXTERN || !is_asked_for(lookup, step))
            continue;
        if (digest)
            summary = digest_summary(digest, job, step);
        else if (stored && !summaries_detail(stored, job, step, &summary, error))
            return false;
        // A script that only started other steps is not worth a place beside them.
        if (summary || step->id >= 0 || i == 0 || lookup->step)
            g_ptr_array_add(lookup->summaries,
                            summary ? summary : summary_from_accounting(lookup, job, step));
    }
    return true;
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
    for (size_t i = 0; i < count; i++)
        if (!add_steps(lookup, stored, &jobs[i], error))
            return false;
    return true;
}

static bool look_up(struct lookup *lookup, struct job_selector selector, GError **error)
{
    const struct config *config = lookup->config;
    bool staff = store_is_readable(config);
    g_autoptr(Db) db = staff ? store_connect(config, DB_READ, error) : NULL;
    if (staff && !db)
        return false;
    g_autoptr(Slurmdb) slurm = slurmdb_open(config->cluster, error);
    g_autoptr(GArray) selectors = g_array_new(false, false, sizeof selector);
    g_array_append_val(selectors, selector);
    lookup->db = db;
    return slurm && slurmdb_select(slurm, selectors, (struct job_sink){take_jobs, lookup}, error);
}

bool job_is_named(const char *text)
{
    return parse_job(text, &(struct job_selector){0}, &(const char *){NULL});
}

GPtrArray *job_summaries(const char *text, const char *config_path, GError **error)
{
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(summary_free);
    struct lookup lookup = {.summaries = summaries};
    struct job_selector selector;
    if (!parse_job(text, &selector, &lookup.step)) {
        error_set(error, "'%s' does not name a job", text);
        return NULL;
    }
    g_autoptr(Config) config =
        config_load_optional(config_path ? config_path : config_named_path(), error);
    lookup.config = config;
    if (!config || !look_up(&lookup, selector, error))
        return NULL;
    if (lookup.jobs_found > 0 && (!lookup.step || summaries->len > 0))
        return g_steal_pointer(&summaries);
    error_set(error, "Slurm's accounting has no %s %s", lookup.jobs_found ? "step" : "job", text);
    return NULL;
}

int command_job(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    g_auto(Presentation) presentation = {0};
    const GOptionEntry options[] = {CONFIG_OPTION(&config_path), {0}};
    if (!command_parse((struct syntax){"JOBID[.STEP]", "Show where a job's steps lost their time.",
                                       options, present_options(&presentation)},
                       &argc, argv) ||
        !present_check(&presentation))
        return EXIT_WRONG_CALL;

    if (argc != 2 || !job_is_named(argv[1]))
        return command_wrong_call("give one job, such as 1234, 1234.0, 1234_7 or 1234.batch");

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) summaries = job_summaries(argv[1], config_path, &error);
    if (!summaries)
        return command_failed(error);
    if (summaries->len == 0)
        command_say("job %s has run no step", argv[1]);
    return present_summaries(&presentation, summaries);
}
