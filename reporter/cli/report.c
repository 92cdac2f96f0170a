// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/command.h"
#include "reporter/command/selection_options.h"
#include "reporter/query/feed.h"
#include "reporter/render/report_charts.h"
#include "reporter/render/report_html.h"
#include "reporter/render/report_tables.h"

static const char *const format_names[] = {"markdown", "csv", "json", "html", NULL};
static void (*const writers[])(const struct report *, FILE *) = {
    report_write_markdown, report_write_csv, report_write_json, report_write_html};

static bool parse_grouping(const char *text, struct grouping *grouping)
{
    const char *names[DIMENSION_COUNT + 1] = {0};
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
        names[dimension] = dimensions[dimension].name;

    g_auto(GStrv) words = g_strsplit_set(text, ":+", 0);
    if (g_strv_length(words) > G_N_ELEMENTS(grouping->by)) {
        command_wrong_call("--by joins at most two groupings, and '%s' has %u; give two tables, as "
                           "in %s:%s,%s:%s, or narrow one with -u, -A, --application or --month",
                           text, g_strv_length(words), words[0], words[1], words[0], words[2]);
        return false;
    }
    for (grouping->count = 0; grouping->count == 0 || words[grouping->count]; grouping->count++) {
        int choice = command_choice("--by", words[0] ? words[grouping->count] : "", names);
        if (choice < 0)
            return false;
        grouping->by[grouping->count] = (enum dimension)choice;
    }
    return true;
}

static bool parse_groupings(const char *text, GArray *groupings)
{
    g_auto(GStrv) words = g_strsplit(text && text[0] ? text : "application", ",", 0);
    for (char **word = words; *word; word++) {
        struct grouping grouping = {0};
        if (!parse_grouping(*word, &grouping))
            return false;
        g_array_append_val(groupings, grouping);
    }
    return true;
}

static char *by_help(void)
{
    GString *help =
        g_string_new("Tabulate usage, power and lost time over a period.\n\nGroupings:");
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
        g_string_append_printf(help, "%s%s", dimension % 6 ? " " : "\n  ",
                               dimensions[dimension].name);
    return g_string_free(g_string_append(help, "\nA comma starts another table.\nA colon joins two "
                                               "groupings, and no more, as in application:month."),
                         false);
}

static bool make_report(struct report *report, struct selection *selection, GError **error)
{
    g_autoptr(Tally) tally = tally_new(selection->unit, report_facets(report));
    selection->by_month = report_facets(report) >> FACET_MONTH & 1;
    if (!selection_open(selection, error))
        return false;
    selection->labeller->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!feed_usage(selection, (struct usage_sink){tally_add, tally}, error) ||
        !tally_check_size(tally, error))
        return false;

    const struct config *config = selection->config;
    const double hourly[UNIT_COUNT] = {config->report.cost_per_node_hour,
                                       config->report.cost_per_core_hour,
                                       config->report.cost_per_gpu_hour};
    report->unit = selection->unit;
    report->period = selection->period;
    report->scope = selection_scope(selection);
    report->rejected_rows = (double)selection->rejected_rows;
    report->rates = (struct rates){hourly[report->unit], config->report.cost_per_kwh,
                                   config->report.co2_kg_per_kwh, config->report.currency};
    g_ptr_array_extend_and_steal(report->notes, g_steal_pointer(&selection->notes));
    report_fill(report, tally, selection->labeller);

    size_t rows = 0;
    for (guint i = 0; i < report->tables->len; i++)
        rows += ((const struct table *)report->tables->pdata[i])->groups->len;
    return rows <= MOST_ROWS ||
           FAIL(error,
                "the tables would be over the limit of %d rows; take a shorter period, or "
                "fewer groupings",
                MOST_ROWS);
}

int command_report(int argc, char **argv)
{
    g_auto(Selection) selection = {0};
    g_autofree char *by = NULL;
    g_autofree char *format_name = NULL;
    g_autofree char *plots = NULL;
    g_autofree char *help = by_help();
    const GOptionEntry options[] = {
        TEXT_OPTION("by", 0, &by, "LIST",
                    "The groupings, such as application (the default),motif,area"),
        TEXT_OPTION("format", 0, &format_name, "FORMAT",
                    "markdown (the default), csv, json or html"),
        TEXT_OPTION("plots", 0, &plots, "PREFIX", "Also save charts, as PREFIX_*.png"),
        {0},
    };
    g_autoptr(Report) report = report_new();
    if (!command_parse((struct syntax){NULL, help, options, selection_options(&selection, true)},
                       &argc, argv) ||
        !selection_accept(&selection) || !parse_groupings(by, report->groupings))
        return EXIT_WRONG_CALL;
    int format = command_choice("--format", format_name, format_names);
    if (format < 0)
        return EXIT_WRONG_CALL;

    g_autoptr(GError) error = NULL;
    enum output_access allowed = output_access_for((const char *[]){selection.given.input, NULL});
    if (!make_report(report, &selection, &error) ||
        (plots && !report_save_charts(report, plots, NULL, allowed, &error)))
        return command_failed(error);
    writers[format](report, stdout);
    if (writers[format] == report_write_csv)
        selection_say_notes(report->notes);
    return EXIT_SUCCESS;
}
