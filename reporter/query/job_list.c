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
    GArray *indexed; // struct indexed_job: the first so far of those in roll-ups
    bool has_enough; // so one that comes after `last` is of no use
    struct indexed_job last;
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

static int most_wasteful_first(const void *left, const void *right)
{
    int order = ORDER(((const struct listed_job *)right)->report->ledger.wasted,
                      ((const struct listed_job *)left)->report->ledger.wasted);
    return order ? order : newest_first(left, right);
}

static int indexed_order(const void *left, const void *right, void *list)
{
    const struct indexed_job *a = left;
    const struct indexed_job *b = right;
    if (((struct job_list *)list)->by_waste && a->wasted_core_seconds != b->wasted_core_seconds)
        return ORDER(b->wasted_core_seconds, a->wasted_core_seconds);
    return a->start != b->start ? ORDER(b->start, a->start) : ORDER(b->db_index, a->db_index);
}

static void keep_first_indexed(struct listing *listing)
{
    guint limit = listing->list->limit;
    g_array_sort_with_data(listing->indexed, indexed_order, listing->list);
    listing->has_enough = listing->indexed->len >= limit;
    if (listing->has_enough)
        listing->last =
            g_array_index(g_array_set_size(listing->indexed, limit), struct indexed_job, limit - 1);
}

static void take_indexed(void *context, const struct indexed_job *job)
{
    struct listing *listing = context;
    listing->list->matched++;
    if ((!listing->has_enough || indexed_order(job, &listing->last, listing->list) < 0) &&
        g_array_append_vals(listing->indexed, job, 1)->len == 2 * listing->list->limit)
        keep_first_indexed(listing);
}

// They are counted again when they are read.
static void choose_indexed(void *context, GArray *indexes)
{
    struct listing *listing = context;
    keep_first_indexed(listing);
    listing->list->matched -= listing->indexed->len;
    EACH(const struct indexed_job, job, listing->indexed)
        g_array_append_val(indexes, job->db_index);
}

static void keep_first(struct job_list *list)
{
    g_array_sort(list->jobs, list->by_waste ? most_wasteful_first : newest_first);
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

static void add_label(void *list, struct usage *usage)
{
    words_add(list, application_label(usage->kind, usage->application));
}

GString *job_applications(struct labeller *labeller, const struct job *job)
{
    GString *list = g_string_new(NULL);
    apportion(job, &(struct apportion_rules){PERIOD_ALL, .now = time(NULL)},
              (struct usage_sink){usage_splitter_take,
                                  &(struct usage_splitter){labeller, {add_label, list}}});
    return list;
}

bool job_is_selected(struct selection *selection, const struct job *job)
{
    const char *wanted = selection->given.application;
    if (!is_in(job, selection->period))
        return false;
    g_autoptr(GString) applications = wanted ? job_applications(selection->labeller, job) : NULL;
    return !wanted || words_have(applications->str, wanted);
}

struct listed_job job_assess(struct selection *selection, struct job *job, int64_t now)
{
    jobs_charge(job, 1, now);
    struct job_use use = apportion_whole(job, now);
    const struct application *application =
        use.largest ? step_application(selection->labeller, use.largest)
                    : labeller_prefer(selection->labeller, NULL, job->allocation.name);
    g_autofree char *id = job_name(job);
    struct job_report *report = job_report_new(id);
    job_report_add(report, selection->config, job, &use, application);
    job_report_finish(report, selection->config);
    report->user = job_report_text(report, labeller_user(selection->labeller, report->user));
    return (struct listed_job){report, application ? application->name : NULL,
                               finding_of(report, NULL)};
}

static void take_job(void *context, struct job *job)
{
    struct listing *listing = context;
    if (!job_is_selected(listing->selection, job))
        return;
    struct listed_job listed = job_assess(listing->selection, job, listing->now);
    listed.finding = finding_of(listed.report, listing->finding);
    if (listing->finding && !listed.finding) {
        clear_listed(&listed);
        return;
    }
    g_array_append_val(listing->list->jobs, listed);
    listing->list->matched++;
    if (listing->list->jobs->len == 2 * listing->list->limit)
        keep_first(listing->list);
}

bool job_list_read(struct job_list *list, struct selection *selection, const char *finding,
                   GError **error)
{
    g_autoptr(GArray) indexed = g_array_new(false, false, sizeof(struct indexed_job));
    struct listing listing = {list, selection, finding, time(NULL), .indexed = indexed};
    selection->rolled = (struct rolled_sinks){selection->viewer ? &listing : NULL,
                                              .take_job = take_indexed, choose_indexed, finding};
    list->jobs = g_array_new(false, false, sizeof(struct listed_job));
    g_array_set_clear_func(list->jobs, clear_listed);
    if (!selection_open(selection, error) ||
        !feed_records(selection, (struct feed_sinks){take_job, .context = &listing}, error))
        return false;
    keep_first(list);
    if (finding && list->matched == 0)
        selection_add_note(selection, "None of these jobs has the finding %s.", finding);
    else
        selection_note_unmatched(selection, list->matched > 0);
    if (list->matched > list->limit)
        selection_add_note(selection, "These are the %s %u of %zu jobs; --limit lists more.",
                           list->by_waste ? "most wasteful" : "newest", list->limit, list->matched);
    return true;
}
