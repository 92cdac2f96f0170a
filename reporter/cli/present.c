// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/present.h"

#include "reporter/render/summary_json.h"
#include "reporter/render/summary_text.h"
#include "reporter/source/symbols.h"

enum { FORMAT_TEXT, FORMAT_JSON };

GOptionGroup *present_options(struct presentation *presentation)
{
    const GOptionEntry options[] = {
        TEXT_OPTION("format", 0, &presentation->format_name, "FORMAT",
                    "text (the default) or json"),
        {0},
    };
    GOptionGroup *group = g_option_group_new("", "", "", NULL, NULL);
    g_option_group_add_entries(group, options);
    return group;
}

bool present_check(struct presentation *presentation)
{
    presentation->format = command_choice("--format", presentation->format_name,
                                          (const char *[]){"text", "json", NULL});
    return presentation->format >= 0;
}

int present_summaries(const struct presentation *presentation, const GPtrArray *summaries)
{
    g_autoptr(Symbols) symbols = symbols_new();
    g_autoptr(json_object) root = json_object_new_object();
    json_object *steps = json_object_new_array();
    json_object_object_add(root, "steps", steps);
    for (guint i = 0; i < summaries->len; i++) {
        symbols_name_summary(symbols, summaries->pdata[i]);
        if (presentation->format == FORMAT_JSON) {
            json_object_array_add(steps, summary_to_json(summaries->pdata[i]));
        } else {
            fputs(i ? "\n" : "", stdout);
            summary_write_text(summaries->pdata[i], stdout);
        }
    }
    if (presentation->format == FORMAT_JSON)
        json_print(stdout, root);
    return EXIT_SUCCESS;
}

void present_clear(struct presentation *presentation)
{
    g_free(presentation->format_name);
}
