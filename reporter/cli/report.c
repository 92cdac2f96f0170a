// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/command.h"
#include "reporter/cli/selection.h"
#include "reporter/render/report_tables.h"

enum format { FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_JSON };

static bool parse_grouping(const char *text, struct grouping *grouping)
{
    const char *names[DIMENSION_COUNT + 1] = {0};
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
        names[dimension] = dimensions[dimension].name;

    g_auto(GStrv) words = g_strsplit_set(text, ":+", 2);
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

int command_report(int argc, char **argv)
{
    g_auto(Selection) selection = {0};
    g_autofree char *by = NULL;
    g_autofree char *format_name = NULL;
    const GOptionEntry options[] = {
        TEXT_OPTION("by", 0, &by, "LIST", "The groupings, such as application,motif,area"),
        TEXT_OPTION("format", 0, &format_name, "FORMAT", "markdown (the default), csv or json"),
        {0},
    };
    g_autoptr(Report) report = report_new();
    if (!command_parse((struct syntax){NULL, "Tabulate usage, power and lost time over a period.",
                                       options, selection_options(&selection)},
                       &argc, argv) ||
        !selection_check(&selection) || !parse_groupings(by, report->groupings))
        return EXIT_WRONG_CALL;
    int format =
        command_choice("--format", format_name, (const char *[]){"markdown", "csv", "json", NULL});
    if (format < 0)
        return EXIT_WRONG_CALL;

    g_autoptr(GError) error = NULL;
    g_autoptr(Tally) tally = tally_new(report->unit, report_facets(report));
    selection.by_month = report_facets(report) >> FACET_MONTH & 1;
    g_autoptr(Labeller) labeller = selection_open(&selection, &error);
    if (!labeller || !selection_read(&selection, (struct usage_sink){tally_add, tally}, &error))
        return command_failed(error);
    report->period = selection.period;
    report_fill(report, tally, labeller);
    (format == FORMAT_CSV    ? report_write_csv
     : format == FORMAT_JSON ? report_write_json
                             : report_write_markdown)(report, stdout);
    return EXIT_SUCCESS;
}
