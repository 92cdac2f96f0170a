// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/remote.h"
#include "reporter/command/selection_options.h"
#include "reporter/command/view_options.h"
#include "reporter/query/job_list.h"
#include "reporter/render/job_list_table.h"

enum { FORMAT_JSON = GRID_CSV + 1 };

int command_jobs(int argc, char **argv)
{
    g_auto(Selection) selection = {0};
    g_auto(ListOptions) given = LIST_DEFAULTS;
    g_autofree char *format_name = NULL;
    const GOptionEntry options[] = {
        LIST_OPTIONS(given, selection),
        TEXT_OPTION("format", 0, &format_name, "FORMAT",
                    "text (the default), markdown, csv or json"),
        {0},
    };
    if (!command_parse(
            (struct syntax){
                NULL,
                "List jobs, by default yours of the last 7 days. 'workviz job JOBID' tells more.",
                options, selection_options(&selection, false)},
            &argc, argv))
        return EXIT_WRONG_CALL;
    // In the order of enum grid_form.
    int format = command_choice("--format", format_name,
                                (const char *[]){"text", "markdown", "csv", "json", NULL});
    g_auto(JobList) list = {0};
    if (format < 0 || !list_options_accept(&given, &selection, &list))
        return EXIT_WRONG_CALL;
    int status = 0;
    if (remote_answers((struct remote_question){selection.given.config_path, "jobs", options,
                                                &selection, "text", stdout},
                       &status))
        return status;

    g_autoptr(GError) error = NULL;
    if (!job_list_read(&list, &selection, given.finding, &error))
        return command_failed(error);
    if (format == FORMAT_JSON)
        job_list_write_json(&list, stdout);
    else
        job_list_write_grid(&list, (enum grid_form)format, stdout);
    fflush(stdout);
    selection_say_notes(selection.notes);
    return EXIT_SUCCESS;
}
