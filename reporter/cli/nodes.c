// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/command.h"
#include "reporter/command/remote.h"
#include "reporter/command/selection_options.h"
#include "reporter/query/node_query.h"
#include "reporter/render/node_table.h"

enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, RECENT_DAYS = 30 };

int command_nodes(int argc, char **argv)
{
    g_auto(Selection) selection = {0};
    g_autofree char *format_name = NULL;
    const GOptionEntry options[] = {
        TEXT_OPTION("month", 0, &selection.given.month, "MONTH", "YYYY-MM, last or this"),
        TEXT_OPTION("start", 'S', &selection.given.start, "TIME",
                    "From this time, as sacct takes it"),
        TEXT_OPTION("end", 'E', &selection.given.end, "TIME",
                    "Up to, and not including, this time"),
        TEXT_OPTION("format", 0, &format_name, "FORMAT", "text (the default), csv or json"),
        CONFIG_OPTION(&selection.given.config_path),
        {0},
    };
    if (!command_parse((struct syntax){.summary =
                                           "Name the nodes that hold up jobs, draw odd power or "
                                           "have failing ports, by default in the last 30 days.",
                                       .options = options},
                       &argc, argv))
        return EXIT_WRONG_CALL;
    selection_default_to_recent(&selection, RECENT_DAYS, false);
    int format =
        command_choice("--format", format_name, (const char *[]){"text", "csv", "json", NULL});
    if (format < 0 || !selection_accept(&selection))
        return EXIT_WRONG_CALL;
    int status = 0;
    if (remote_answers((struct remote_question){selection.given.config_path, "nodes", options, NULL,
                                                "text", stdout},
                       &status))
        return status;

    g_autoptr(GError) error = NULL;
    g_autoptr(NodeRecord) record = node_record_new();
    if (!node_record_read(record, &selection, &error))
        return command_failed(error);
    struct node_findings found = node_record_judge(record);
    if (format == FORMAT_JSON)
        node_findings_write_json(&found, stdout);
    else
        node_findings_write_grid(&found, format == FORMAT_CSV ? GRID_CSV : GRID_PLAIN, stdout);
    g_array_unref(found.nodes);
    fflush(stdout);
    selection_say_notes(selection.notes);
    return EXIT_SUCCESS;
}
