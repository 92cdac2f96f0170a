// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/present.h"

#include "reporter/analysis/portrait.h"
#include "reporter/render/summary_json.h"
#include "reporter/render/summary_text.h"
#include "reporter/render/text.h"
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

static struct summary *summary_at(const GPtrArray *portraits, guint index)
{
    return ((const struct portrait *)portraits->pdata[index])->summary;
}

static void write_json(const GPtrArray *portraits, FILE *out)
{
    g_autoptr(json_object) root = json_object_new_object();
    json_object *steps = json_object_new_array();
    json_object_object_add(root, "steps", steps);
    for (guint i = 0; i < portraits->len; i++)
        json_object_array_add(steps, summary_to_json(summary_at(portraits, i)));
    json_print(out, root);
}

static void write_text(const struct presentation *presentation, const GPtrArray *portraits,
                       FILE *out)
{
    for (guint i = 0; i < portraits->len; i++) {
        fputs(i && !presentation->brief ? "\n" : "", out);
        (presentation->brief ? summary_write_brief : summary_write_text)(summary_at(portraits, i),
                                                                         out);
    }
    if (presentation->brief) {
        g_autofree char *more = text_plain(presentation->more);
        fprintf(out, "  More: %s [--html FILE]\n", more);
    }
}

int present_portraits(const struct presentation *presentation, const GPtrArray *portraits)
{
    FILE *out = presentation->out ? presentation->out : stdout;
    g_autoptr(Symbols) symbols = symbols_new();
    for (guint i = 0; i < portraits->len; i++)
        symbols_name_summary(symbols, summary_at(portraits, i));
    if (presentation->format == FORMAT_JSON)
        write_json(portraits, out);
    else
        write_text(presentation, portraits, out);
    return EXIT_SUCCESS;
}

int present_summaries(const struct presentation *presentation, const GPtrArray *summaries)
{
    g_autoptr(GPtrArray) portraits = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < summaries->len; i++)
        g_ptr_array_add(portraits, portrait_new(summaries->pdata[i]));
    return present_portraits(presentation, portraits);
}

void present_clear(struct presentation *presentation)
{
    g_free(presentation->format_name);
}
