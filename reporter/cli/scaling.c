// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/command.h"
#include "reporter/command/selection_options.h"
#include "reporter/query/job_lookup.h"
#include "reporter/query/scaling_runs.h"
#include "reporter/render/scaling_text.h"

enum { FORMAT_JSON = GRID_CSV + 1, SEARCHED_DAYS = 30 };

static bool check_operands(char **names, const char *pattern)
{
    for (char **name = names; *name; name++) {
        if (!job_is_named(*name)) {
            command_wrong_call("'%s' is not a job or step, such as 1234, 1234_7 or 1234.0", *name);
            return false;
        }
    }
    if (!names[0] == !pattern)
        command_wrong_call("give either some jobs or --name");
    return !names[0] != !pattern;
}

int command_scaling(int argc, char **argv)
{
    g_auto(Selection) selection = {.config_optional = true, .lists_steps = true};
    g_autofree char *pattern = NULL;
    g_autofree char *format_name = NULL;
    g_autofree char *plot = NULL;
    gboolean weak = false;
    const GOptionEntry options[] = {
        TEXT_OPTION("name", 0, &pattern, "NAME",
                    "Jobs of this name, which may have * and ?; by default yours, of 30 days"),
        FLAG_OPTION("weak", 0, &weak, "The work grows with the size"),
        TEXT_OPTION("format", 0, &format_name, "FORMAT",
                    "text (the default), markdown, csv or json"),
        TEXT_OPTION("plot", 0, &plot, "FILE", "Also save a chart of the speed-up, as PNG"),
        {0},
    };
    if (!command_parse(
            (struct syntax){
                "JOBID[.STEP]...",
                "Compare runs of one problem at several sizes, and say which to ask for.", options,
                selection_options(&selection, false)},
            &argc, argv))
        return EXIT_WRONG_CALL;
    argv[argc] = NULL;
    if (pattern)
        selection_default_to_recent(&selection, SEARCHED_DAYS, true);
    // In the order of enum grid_form.
    int format = command_choice("--format", format_name,
                                (const char *[]){"text", "markdown", "csv", "json", NULL});
    if (format < 0 || !check_operands(argv + 1, pattern) || !selection_accept(&selection))
        return EXIT_WRONG_CALL;

    g_autoptr(GError) error = NULL;
    g_auto(Scaling) scaling = scaling_new();
    scaling.weak = weak;
    if (!scaling_gather(&scaling, &selection, argv + 1, pattern, &error) ||
        !scaling_work_out(&scaling, &error)) {
        selection_say_notes(scaling.notes);
        return command_failed(error);
    }
    g_autoptr(Chart) chart = plot ? scaling_chart(&scaling) : NULL;
    if (chart &&
        !chart_save_png(chart, plot,
                        output_access_for((const char *[]){selection.given.input, NULL}), &error))
        return command_failed(error);
    if (format == FORMAT_JSON)
        scaling_write_json(&scaling, stdout);
    else
        scaling_write(&scaling, (enum grid_form)format, stdout);
    if (format == GRID_CSV)
        selection_say_notes(scaling.notes);
    return EXIT_SUCCESS;
}
