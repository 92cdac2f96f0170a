// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/command.h"
#include "reporter/command/selection_options.h"
#include "reporter/model/finding_kinds.h"
#include "reporter/query/job_list.h"
#include "reporter/render/job_list_table.h"

enum { FORMAT_JSON = GRID_CSV + 1, MOST_LISTED = 100000, RECENT_DAYS = 7 };

int command_jobs(int argc, char **argv)
{
    g_auto(Selection) selection = {.config_optional = true, .lists_steps = true};
    g_autofree char *finding = NULL;
    g_autofree char *format_name = NULL;
    gboolean everyone = false;
    int limit = 40;
    const GOptionEntry options[] = {
        FLAG_OPTION("allusers", 'a', &everyone, "Not only your own jobs"),
        TEXT_OPTION("application", 0, &selection.given.application, "NAME",
                    "Only this application"),
        TEXT_OPTION("finding", 0, &finding, "KIND",
                    "Only jobs with this kind of finding, such as idle_cpus"),
        {"limit", 'n', 0, G_OPTION_ARG_INT, &limit, "List this many (40)", "N"},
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
    if (limit < 1 || limit > MOST_LISTED)
        return command_wrong_call("--limit must be from 1 to %d", MOST_LISTED);
    if (finding && !finding_kind_exists(finding))
        return command_wrong_call("'%s' is no kind of finding; doc/ledger.md lists them", finding);
    selection_default_to_recent(&selection, RECENT_DAYS, !everyone);
    // In the order of enum grid_form.
    int format = command_choice("--format", format_name,
                                (const char *[]){"text", "markdown", "csv", "json", NULL});
    if (format < 0 || !selection_accept(&selection))
        return EXIT_WRONG_CALL;

    g_autoptr(GError) error = NULL;
    g_auto(JobList) list = {.limit = (guint)limit};
    if (!job_list_read(&list, &selection, finding, &error))
        return command_failed(error);
    if (format == FORMAT_JSON)
        job_list_write_json(&list, stdout);
    else
        job_list_write_grid(&list, (enum grid_form)format, stdout);
    fflush(stdout);
    selection_say_notes(selection.notes);
    return EXIT_SUCCESS;
}
