// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/remote.h"
#include "reporter/command/selection_options.h"
#include "reporter/command/view_options.h"
#include "reporter/query/feed.h"
#include "reporter/render/worst_table.h"

enum { FORMAT_JSON = GRID_CSV + 1 };

static void add_notes(const struct worst *worst, GPtrArray *notes)
{
    if (worst->amount > 0)
        g_ptr_array_add(notes, g_strdup_printf("%.1f%% of the usage has a lost-time measurement.",
                                               100 * worst->measured_amount / worst->amount));
    for (guint i = 0; i < worst->steps->len; i++) {
        if (g_array_index(worst->steps, struct lossy_step, i).simulated) {
            g_ptr_array_add(notes, g_strdup("The kWh include readings of simulated sensors."));
            return;
        }
    }
}

int command_worst(int argc, char **argv)
{
    g_auto(Selection) selection = {.lists_steps = true, .keeps_steps_whole = true};
    g_autofree char *format_name = NULL;
    int limit = 20;
    const GOptionEntry options[] = {
        {"limit", 'n', 0, G_OPTION_ARG_INT, &limit, "List this many (20)", "N"},
        TEXT_OPTION("format", 0, &format_name, "FORMAT",
                    "text (the default), markdown, csv or json"),
        {0},
    };
    if (!command_parse(
            (struct syntax){NULL,
                            "List the steps that wasted the most. 'workviz job STEP' tells why.",
                            options, selection_options(&selection, true)},
            &argc, argv) ||
        !selection_accept(&selection))
        return EXIT_WRONG_CALL;
    if (limit < 1 || limit > MOST_LISTED)
        return command_wrong_call("--limit must be from 1 to %d", MOST_LISTED);
    // In the order of enum grid_form.
    int format = command_choice("--format", format_name,
                                (const char *[]){"text", "markdown", "csv", "json", NULL});
    if (format < 0)
        return EXIT_WRONG_CALL;
    int status = 0;
    if (remote_answers((struct remote_question){selection.given.config_path, "worst", options,
                                                &selection, "text", stdout},
                       &status))
        return status;

    g_autoptr(GError) error = NULL;
    if (!selection_open(&selection, &error))
        return command_failed(error);
    g_auto(Worst) worst = worst_new(selection.unit, (unsigned)limit, selection.labeller);
    if (!feed_usage(&selection, (struct usage_sink){worst_add, &worst}, &error))
        return command_failed(error);
    worst_finish(&worst);

    if (format == FORMAT_JSON)
        worst_write_json(&worst, stdout);
    else
        worst_write_grid(&worst, (enum grid_form)format, stdout);
    fflush(stdout);
    add_notes(&worst, selection.notes);
    selection_say_notes(selection.notes);
    return EXIT_SUCCESS;
}
