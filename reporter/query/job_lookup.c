// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/job_lookup.h"

#include "reporter/findings/job_rules.h"
#include "reporter/query/feed.h"
#include "reporter/query/job_answer.h"
#include "reporter/usage/apportion.h"
#include "schema/base/text.h"

bool job_is_named(const char *text)
{
    return g_regex_match_simple("^[1-9][0-9]{0,8}([_+][0-9]{1,9})?"
                                "(\\.([0-9]+(\\+[0-9]+)?|batch|interactive))?$",
                                text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static void read_name(const char *text, struct lookup *lookup)
{
    char *end = NULL;
    lookup->id = (uint32_t)strtoul(text, &end, 10);
    if (*end == '_' || *end == '+') {
        lookup->separator = *end;
        lookup->member = (uint32_t)strtoul(end + 1, &end, 10);
    }
    lookup->step = *end ? end + 1 : NULL;
}

bool job_has_name(const struct job *job, const char *name)
{
    size_t length = strcspn(name, ".");
    bool is_bare = strspn(name, G_CSET_DIGITS) == length;
    if (job->label && strncmp(job->label, name, length) == 0)
        return strchr(is_bare ? "_+" : "", job->label[length]) != NULL;
    return is_bare && job->id == strtoul(name, NULL, 10);
}

static const char *why_unknown(const void *context, const struct job *job,
                               const struct job_step *step)
{
    (void)context, (void)job, (void)step;
    return "a file of accounting has no summary of where its ranks waited";
}

static void take_from_file(void *context, struct job *job)
{
    struct lookup *lookup = context;
    if (!job_has_name(job, lookup->job))
        return;
    lookup->jobs_found++;
    job_sort_steps(job);
    jobs_charge(job, 1, time(NULL));
    answer_add_steps(lookup, (struct job_run){.job = job},
                     (struct step_source){.why_unknown = why_unknown}, NULL);
    answer_add_to_report(lookup, job);
}

static bool read_file(struct lookup *lookup, GError **error)
{
    g_auto(Selection) selection = {.given.input = g_strdup(lookup->request->input),
                                   .given.config_path = g_strdup(lookup->request->config_path),
                                   .observer = lookup->request->observer};
    if (!selection_check(&selection, error) || !selection_open(&selection, error))
        return false;
    lookup->config = selection.config;
    lookup->labeller = selection.labeller;
    if (!feed_records(&selection, (struct feed_sinks){take_from_file, .context = lookup}, error))
        return false;
    job_report_finish(lookup->answer->report, selection.config);
    return true;
}

bool job_look_up(const struct job_request *request, struct job_answer *answer, GError **error)
{
    const char *name = request->name;
    g_autofree char *job = g_strndup(name, strcspn(name, "."));
    struct lookup lookup = {request, .job = job, .most_attempts = 1, .answer = answer};
    if (!job_is_named(name))
        return FAIL_AS(error, ERROR_BAD_INPUT, "'%s' does not name a job", name);
    read_name(name, &lookup);
    *answer = (struct job_answer){job_report_new(job), g_ptr_array_new_with_free_func(summary_free),
                                  lookup.step != NULL};
    if (!(request->input ? read_file : job_ask_slurm)(&lookup, error))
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
