// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/remote.h"
#include "reporter/command/selection_options.h"
#include "reporter/command/view_options.h"
#include "reporter/query/report_query.h"
#include "reporter/render/report_charts.h"
#include "reporter/render/report_document.h"
#include "reporter/render/report_tables.h"

static const char *const format_names[] = {"markdown", "csv", "json", "html", NULL};
enum { FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_JSON, FORMAT_HTML };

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

int command_report(int argc, char **argv)
{
    g_auto(Selection) selection = {0};
    g_autofree char *by = NULL;
    g_autofree char *format_name = NULL;
    g_autofree char *plots = NULL;
    g_autofree char *help = by_help();
    int level = INT_MIN;
    const GOptionEntry options[] = {
        TEXT_OPTION("by", 0, &by, "LIST",
                    "The groupings, such as application (the default),motif,area"),
        {"level", 0, 0, G_OPTION_ARG_INT, &level,
         "Roll accounts up to this level of Slurm's tree; 1 is just below root", "N"},
        TEXT_OPTION("format", 0, &format_name, "FORMAT",
                    "markdown (the default), csv, json or html"),
        TEXT_OPTION("plots", 0, &plots, "PREFIX", "Also save charts, as PREFIX_*.png"),
        {0},
    };
    g_autoptr(Report) report = report_new();
    if (!command_parse((struct syntax){NULL, help, options, selection_options(&selection, true)},
                       &argc, argv) ||
        !report_options_accept(by, level, &selection, report))
        return EXIT_WRONG_CALL;
    int format = command_choice("--format", format_name, format_names);
    if (format < 0)
        return EXIT_WRONG_CALL;
    int status = 0;
    if (remote_answers((struct remote_question){selection.given.config_path, "report", options,
                                                &selection, "markdown", stdout},
                       &status))
        return status;

    g_autoptr(GError) error = NULL;
    g_autoptr(Overview) overview = format == FORMAT_MARKDOWN || format == FORMAT_HTML
                                       ? overview_new(selection.period, time(NULL))
                                       : NULL;
    enum output_access allowed = output_access_for((const char *[]){selection.given.input, NULL});
    if (!report_read(report, overview, &selection, &error) ||
        (plots && !report_save_charts(report, plots, NULL, allowed, &error)))
        return command_failed(error);
    if (overview)
        report_write_document(report, overview,
                              (struct document){stdout, format == FORMAT_HTML, NULL});
    else
        (format == FORMAT_CSV ? report_write_csv : report_write_json)(report, stdout);
    fflush(stdout);
    if (format == FORMAT_CSV)
        selection_say_notes(report->notes);
    return EXIT_SUCCESS;
}
