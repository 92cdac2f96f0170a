// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/present.h"

#include "reporter/page/page.h"
#include "reporter/render/output_file.h"
#include "reporter/render/perfetto.h"
#include "reporter/render/summary_json.h"
#include "reporter/render/summary_text.h"
#include "reporter/render/text.h"
#include "reporter/render/verdict.h"
#include "reporter/source/copy/inputs.h"
#include "reporter/source/symbols.h"
#include "schema/copy_order.h"

GOptionGroup *present_options(struct presentation *presentation)
{
    const GOptionEntry options[] = {
        TEXT_OPTION("format", 0, &presentation->format_name, "FORMAT",
                    "text (the default), json, or perfetto for traced events"),
        TEXT_OPTION("html", 0, &presentation->html_path, "FILE",
                    "Also write a page that needs no server or network"),
        {0},
    };
    GOptionGroup *group = g_option_group_new("", "", "", NULL, NULL);
    g_option_group_add_entries(group, options);
    return group;
}

bool present_check(struct presentation *presentation)
{
    int format = command_choice("--format", presentation->format_name,
                                (const char *[]){"text", "json", "perfetto", NULL});
    presentation->format = (unsigned)MAX(format, 0);
    return format >= 0;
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
        g_autofree char *traces =
            verdict_traces(((const struct portrait *)portraits->pdata[i])->traces);
        if (traces)
            fprintf(out, "%s  %s\n", presentation->brief ? "" : "\n", traces);
    }
    if (presentation->brief && presentation->more) {
        g_autofree char *more = text_plain(presentation->more);
        fprintf(out, "  More: %s [--html FILE]\n", more);
    }
}

static void name_places(const GPtrArray *portraits)
{
    g_autoptr(Symbols) symbols = symbols_new();
    for (guint i = 0; i < portraits->len; i++) {
        const struct portrait *portrait = portraits->pdata[i];
        symbols_name_summary(symbols, portrait->summary);
        for (guint j = 0; portrait->detail && j < portrait->detail->places->len; j++)
            symbols_name_place(symbols, portrait->summary,
                               &g_array_index(portrait->detail->places, struct blamed_place, j));
    }
}

static void write_string(const void *text, FILE *out)
{
    fputs(text, out);
}

static bool write_page(const char *path, const GPtrArray *portraits, GError **error)
{
    g_autofree char *page = page_html(portraits, error);
    return page && output_file_write(path, write_string, page, error);
}

int present_portraits(const struct presentation *presentation, const GPtrArray *portraits)
{
    FILE *out = presentation->out ? presentation->out : stdout;
    g_autoptr(GError) error = NULL;
    name_places(portraits);
    if (presentation->html_path && !write_page(presentation->html_path, portraits, &error))
        return command_failed(error);
    if (presentation->format == FORMAT_PERFETTO)
        return perfetto_write(portraits, out, &error) ? EXIT_SUCCESS : command_failed(error);
    if (presentation->format == FORMAT_JSON)
        write_json(portraits, out);
    else
        write_text(presentation, portraits, out);
    return EXIT_SUCCESS;
}

static void free_frame(void *portrait)
{
    ((struct portrait *)portrait)->summary = NULL;
    portrait_free(portrait);
}

// Nothing else tells the user of `sbatch --workviz` that there is one.
static void point_to_own_copy(const struct summary *summary)
{
    g_auto(Inputs) inputs = {0};
    g_autofree char *folders = g_strdup_printf(COPY_PREFIX "%.0f.*", summary->job_id);
    if (inputs_find(&inputs, (const char *[]){folders, NULL}, NULL) &&
        inputs.paths[INPUT_PART]->len > 0)
        printf("\nMore, from your own copy: workviz show %.0f [--html FILE]\n", summary->job_id);
}

int present_summaries(const struct presentation *presentation, const GPtrArray *summaries)
{
    g_autoptr(GPtrArray) portraits = g_ptr_array_new_with_free_func(free_frame);
    for (guint i = 0; i < summaries->len; i++)
        g_ptr_array_add(portraits, portrait_new(summaries->pdata[i]));
    int status = present_portraits(presentation, portraits);
    if (status == EXIT_SUCCESS && presentation->format == FORMAT_TEXT && summaries->len > 0)
        point_to_own_copy(summaries->pdata[0]);
    return status;
}

void present_clear(struct presentation *presentation)
{
    g_free(presentation->format_name);
    g_free(presentation->html_path);
}
