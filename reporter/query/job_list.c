// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/job_list.h"

#include "reporter/findings/job_rules.h"
#include "reporter/query/feed.h"
#include "reporter/usage/apportion.h"
#include "reporter/usage/program_rows.h"
#include "schema/base/order.h"

struct listing {
    struct job_list *list;
    struct selection *selection;
    const char *finding;
    int64_t now;
};

static void clear_listed(void *job)
{
    job_report_free(((struct listed_job *)job)->report);
}

static int newest_first(const void *left, const void *right)
{
    const struct job_report *a = ((const struct listed_job *)left)->report;
    const struct job_report *b = ((const struct listed_job *)right)->report;
    return a->start_time != b->start_time ? ORDER(b->start_time, a->start_time)
                                          : strverscmp(b->id, a->id);
}

static void keep_newest(struct job_list *list)
{
    g_array_sort(list->jobs, newest_first);
    g_array_set_size(list->jobs, MIN(list->jobs->len, list->limit));
}

static const struct finding *finding_of(const struct job_report *report, const char *kind)
{
    EACH(const struct finding, finding, report->findings)
        if (!kind || strcmp(finding->kind, kind) == 0)
            return finding;
    return NULL;
}

static bool is_in(const struct job *job, struct period period)
{
    struct period life = job_life(job, INT64_MAX);
    period = job_covered(job, period);
    // A job that monthly dumps cut in two is taken from the one that has its end.
    return life.start > 0 && job->allocation.nodes != 0 && life.start < period.end &&
           life.end >= period.start &&
           (job->covered.end == 0 || life.end < job->covered.end || job_is_running(job));
}

static void take_job(void *context, struct job *job)
{
    struct listing *listing = context;
    struct selection *selection = listing->selection;
    if (!is_in(job, selection->period))
        return;
    jobs_charge(job, 1, listing->now);
    struct job_use use = apportion_whole(job, listing->now);
    const struct application *application =
        use.largest ? step_application(selection->labeller, use.largest)
                    : labeller_prefer(selection->labeller, NULL, job->allocation.name);
    const char *wanted = selection->given.application;
    if (wanted && g_ascii_strcasecmp(wanted, application_label(USAGE_STEP, application)) != 0)
        return;

    g_autofree char *id = job->label ? g_strdup(job->label) : g_strdup_printf("%u", job->id);
    g_autoptr(JobReport) report = job_report_new(id);
    job_report_add(report, selection->config, job, &use, application);
    job_report_finish(report, selection->config);
    report->user = job_report_text(report, labeller_user(selection->labeller, report->user));
    const struct finding *finding = finding_of(report, listing->finding);
    if (listing->finding && !finding)
        return;
    struct listed_job listed = {g_steal_pointer(&report), application ? application->name : NULL,
                                finding};
    g_array_append_val(listing->list->jobs, listed);
    listing->list->matched++;
    if (listing->list->jobs->len == 2 * listing->list->limit)
        keep_newest(listing->list);
}

bool job_list_read(struct job_list *list, struct selection *selection, const char *finding,
                   GError **error)
{
    struct listing listing = {list, selection, finding, time(NULL)};
    list->jobs = g_array_new(false, false, sizeof(struct listed_job));
    g_array_set_clear_func(list->jobs, clear_listed);
    if (!selection_open(selection, error) ||
        !feed_records(selection, (struct feed_sinks){take_job, .context = &listing}, error))
        return false;
    keep_newest(list);
    if (finding && list->matched == 0)
        selection_add_note(selection, "None of these jobs has the finding %s.", finding);
    else
        selection_note_unmatched(selection, list->matched > 0);
    if (list->matched > list->limit)
        selection_add_note(selection, "These are the newest %u of %zu jobs; --limit lists more.",
                           list->limit, list->matched);
    return true;
}
