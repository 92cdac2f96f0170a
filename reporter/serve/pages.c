// SPDX-License-Identifier: GPL-2.0-or-later
// The three pages: a list of jobs, a job, and the report.
#include "reporter/command/selection_options.h"
#include "reporter/command/served.h"
#include "reporter/command/view_options.h"
#include "reporter/model/finding_kinds.h"
#include "reporter/page/page.h"
#include "reporter/query/job_list.h"
#include "reporter/query/job_lookup.h"
#include "reporter/query/report_query.h"
#include "reporter/render/job_list_table.h"
#include "reporter/render/report_document.h"
#include "reporter/serve/serve.h"
#include "reporter/serve/view.h"

#define PERIOD "month start end"
#define SCOPE "account user partition qos application"

static void add_period_fields(GString *html, struct view view, const char *usual_start)
{
    view_field(html, view, "month", "Month", "YYYY-MM");
    view_field(html, view, "start", "Or from", usual_start);
    view_field(html, view, "end", "To", "now");
}

static void add_list_form(GString *html, struct view view)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    g_ptr_array_add(kinds, "");
    g_ptr_array_add(kinds, "any");
    const char *last = NULL;
    for (const struct finding_kind *row = finding_kinds_of_jobs(); row->kind; last = row++->kind)
        for (int i = 0; i < 2 && g_strcmp0(last, row->kind) != 0; i++)
            g_ptr_array_add(kinds, (char *)row->kind);
    g_ptr_array_add(kinds, NULL);

    view_open_form(html, view, "partition qos");
    view_menu(html, view, "allusers", "Whose",
              (const char *[]){"", "mine", "1", "everyone's", NULL});
    view_field(html, view, "user", "Or user", "");
    view_field(html, view, "account", "Or account", "");
    view_field(html, view, "application", "Application", "any");
    view_menu(html, view, "finding", "Finding", (const char *const *)kinds->pdata);
    add_period_fields(html, view, "now-7days");
    view_menu(html, view, "sort", "First",
              (const char *[]){"", "newest", "waste", "most wasteful", NULL});
    view_close_form(html);
}

static void write_list_end(struct view view, const struct job_list *list, struct document document)
{
    g_autoptr(GString) html = g_string_new("<p>");
    if (list->matched == 0) {
        g_string_append(html, "No jobs. Change the fields above, or see ");
        view_link(html,
                  view_address(view, "jobs", "user account allusers", "start", "now-90days", NULL),
                  "all of the last 90 days");
    } else if (list->matched > list->limit && list->limit < MOST_LISTED) {
        g_autofree char *more = g_strdup_printf("%u", MIN(5 * list->limit, MOST_LISTED));
        view_link(html, view_address(view, "jobs", NULL, "limit", more, NULL), "List more");
    }
    document_markup(document, g_string_append(html, "</p>\n")->str);
}

int page_of_jobs(int argc, char **argv)
{
    g_auto(GStrv) arguments = g_strdupv(argv + 1);
    struct view view = {"jobs", arguments};
    g_auto(Selection) selection = {0};
    g_auto(ListOptions) given = LIST_DEFAULTS;
    g_auto(JobList) list = {0};
    const GOptionEntry options[] = {LIST_OPTIONS(given, selection), {0}};
    if (!command_parse((struct syntax){.options = options,
                                       .more_options = selection_options(&selection, false)},
                       &argc, argv) ||
        !list_options_accept(&given, &selection, &list))
        return EXIT_WRONG_CALL;
    g_autoptr(GError) error = NULL;
    if (!job_list_read(&list, &selection, given.finding, &error))
        return command_failed(error);

    g_autoptr(GString) bar = g_string_new(NULL);
    g_autoptr(GString) form = g_string_new(NULL);
    g_autofree char *address = view_address(view, "jobs", NULL, NULL);
    g_autofree char *scope = selection_scope(&selection);
    view_bar(bar, address);
    add_list_form(form, view);
    struct document document = {stdout, true, &(struct links){bar->str, .below_title = form->str}};
    document_start(document, title_of_period("Jobs", scope, selection.period));
    document_markup(document, "<div class=\"list\">");
    if (list.matched > 0)
        job_list_write_grid(&list, GRID_HTML, stdout);
    document_markup(document, "</div>\n");
    for (guint i = 0; i < selection.notes->len; i++) {
        g_autoptr(GString) note = g_string_new(selection.notes->pdata[i]);
        g_string_replace(note, "; --limit lists more", "", 0);
        document_note(document, g_strdup(note->str));
    }
    write_list_end(view, &list, document);
    document_end(document);
    return EXIT_SUCCESS;
}

int page_of_job(int argc, char **argv)
{
    g_auto(GStrv) arguments = g_strdupv(argv + 1);
    g_autofree char *format = NULL; // for a file, which has no links
    int attempt = 0;
    const GOptionEntry options[] = {
        TEXT_OPTION("format", 0, &format, NULL, NULL),
        {"attempt", 0, 0, G_OPTION_ARG_INT, &attempt, NULL, NULL},
        {0},
    };
    if (!command_parse((struct syntax){"JOBID", .options = options}, &argc, argv))
        return EXIT_WRONG_CALL;
    if (argc != 2)
        return command_wrong_call("give one job, as in job?id=1234");
    g_autoptr(GError) error = NULL;
    g_auto(JobAnswer) answer = {0};
    if (!job_look_up(&(struct job_request){argv[1], .attempt = (unsigned)MAX(attempt, 0),
                                           .viewer = served_viewer()},
                     &answer, &error))
        return command_failed(error);

    g_autoptr(GString) bar = g_string_new(NULL);
    g_autofree char *address =
        view_address((struct view){"job", arguments}, "job", NULL, "id", argv[1], NULL);
    if (!format)
        view_bar(bar, address);
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(profile_free);
    profiles_take_summaries(profiles, answer.summaries);
    g_autofree char *page = page_html(answer.report, profiles, bar->str, &error);
    if (!page)
        return command_failed(error);
    fputs(page, stdout);
    return EXIT_SUCCESS;
}

// The option that chooses a label of a dimension; NULL if there is none.
static const char *option_for(enum dimension dimension, const char *label)
{
    static const char *const options[DIMENSION_COUNT] = {[DIMENSION_APPLICATION] = "application",
                                                         [DIMENSION_PROJECT] = "account",
                                                         [DIMENSION_ACCOUNT] = "account",
                                                         [DIMENSION_USER] = "user",
                                                         [DIMENSION_PARTITION] = "partition",
                                                         [DIMENSION_QOS] = "qos",
                                                         [DIMENSION_MONTH] = "month"};
    return dimension == DIMENSION_APPLICATION || !text_is(label, LABEL_UNKNOWN) ? options[dimension]
                                                                                : NULL;
}

// The dimension whose label settles that of another; else that one itself.
static enum dimension finer_than(enum dimension dimension)
{
    if (dimension == DIMENSION_MOTIF || dimension == DIMENSION_LANGUAGE)
        return DIMENSION_APPLICATION;
    return dimension == DIMENSION_AREA ? DIMENSION_ACCOUNT : dimension;
}

static char *address_of_group(const void *context, const struct grouping *grouping,
                              const char *const labels[2], enum link_target target)
{
    struct view view = *(const struct view *)context;
    enum dimension coarse = grouping->by[0];
    if (grouping->count == 1 && finer_than(coarse) != coarse) {
        g_autofree char *by =
            g_strconcat(dimensions[coarse].name, ":", dimensions[finer_than(coarse)].name, NULL);
        return view_address(view, "report", NULL, "by", by, NULL);
    }
    const char *names[2] = {0};
    unsigned first = grouping->count == 2 && finer_than(coarse) == grouping->by[1];
    bool has_month = false;
    for (unsigned i = first; i < grouping->count; i++) {
        names[i - first] = option_for(grouping->by[i], labels[i]);
        has_month |= grouping->by[i] == DIMENSION_MONTH;
        if (!names[i - first] ||
            (grouping->by[i] == DIMENSION_USER && view_value(view, "anonymise")))
            return NULL;
    }
    const char *kept = has_month ? SCOPE : SCOPE " " PERIOD;
    if (target == TO_REPORT)
        return view_address(view, "report", kept, "unit", view_value(view, "unit"), names[0],
                            labels[first], names[1], labels[1], NULL);
    bool has_period = has_month || view_value(view, "month") || view_value(view, "start") ||
                      view_value(view, "end");
    return view_address(view, has_period ? "jobs" : "jobs?month=this", kept, "allusers", "1",
                        "sort", "waste", names[0], labels[first], names[1], labels[1], NULL);
}

static void add_report_form(GString *html, struct view view)
{
    view_open_form(html, view, "partition qos level anonymise");
    view_field(html, view, "account", "Account", "all");
    view_field(html, view, "application", "Application", "all");
    view_field(html, view, "user", "User", "all");
    add_period_fields(html, view, "the 1st");
    view_menu(html, view, "by", "Tables by",
              (const char *[]){"", "the usual", "motif,area", "motif and area", "user", "user",
                               "partition,qos", "partition and QoS", "size,state",
                               "size and end state", "month", "month", NULL});
    view_menu(html, view, "unit", "Unit",
              (const char *[]){"", "node-hours", "core", "core-hours", "gpu", "GPU-hours",
                               "billing", "billing-hours", NULL});
    view_close_form(html);
}

// Each narrower report divides by what is left.
static const char *usual_groupings(const struct selection *selection)
{
    if (selection->given.application)
        return "account,user";
    return selection->given.accounts ? "application,user" : "application,account";
}

int page_of_report(int argc, char **argv)
{
    g_auto(GStrv) arguments = g_strdupv(argv + 1);
    struct view view = {"report", arguments};
    g_auto(Selection) selection = {0};
    g_autoptr(Report) report = report_new();
    g_autofree char *by = NULL;
    int level = INT_MIN;
    const GOptionEntry options[] = {
        TEXT_OPTION("by", 0, &by, NULL, NULL),
        {"level", 0, 0, G_OPTION_ARG_INT, &level, NULL, NULL},
        {0},
    };
    if (!command_parse((struct syntax){.options = options,
                                       .more_options = selection_options(&selection, true)},
                       &argc, argv))
        return EXIT_WRONG_CALL;
    const char *groupings = by ? by : usual_groupings(&selection);
    if (!report_options_accept(groupings, level, &selection, report))
        return EXIT_WRONG_CALL;
    g_autoptr(GError) error = NULL;
    g_autoptr(Overview) overview = overview_new(selection.period, time(NULL));
    if (!report_read(report, overview, &selection, &error))
        return command_failed(error);

    g_autoptr(GString) bar = g_string_new(NULL);
    g_autoptr(GString) form = g_string_new(NULL);
    g_autofree char *address = view_address(view, "report", NULL, "by", groupings, NULL);
    view_bar(bar, address);
    add_report_form(form, view);
    if (((const struct table *)report->tables->pdata[0])->groups->len == 0)
        g_string_append(form,
                        "<p>No usage. Choose an earlier month above, or empty a field.</p>\n");
    report_write_document(
        report, overview,
        (struct document){stdout, true,
                          &(struct links){bar->str, form->str, address_of_group, &view}});
    return EXIT_SUCCESS;
}
