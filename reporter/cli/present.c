// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/present.h"

#include "reporter/model/summary_json.h"
#include "reporter/page/page.h"
#include "reporter/read/copy/inputs.h"
#include "reporter/read/symbols/symbols.h"
#include "reporter/render/perfetto.h"
#include "reporter/render/summary_text.h"
#include "reporter/render/verdict.h"
#include "schema/abi/copy_order.h"
#include "schema/base/text.h"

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

static struct summary *summary_at(const GPtrArray *profiles, guint index)
{
    return ((const struct profile *)profiles->pdata[index])->summary;
}

static void write_json(const GPtrArray *profiles, FILE *out)
{
    g_autoptr(json_object) root = json_object_new_object();
    json_object *steps = json_object_new_array();
    json_object_object_add(root, "steps", steps);
    for (guint i = 0; i < profiles->len; i++)
        json_object_array_add(steps, summary_to_json(summary_at(profiles, i)));
    json_print(out, root);
}

static void write_text(const struct presentation *presentation, const GPtrArray *profiles,
                       FILE *out)
{
    for (guint i = 0; i < profiles->len; i++) {
        fputs(i && !presentation->brief ? "\n" : "", out);
        (presentation->brief ? summary_write_brief : summary_write_text)(summary_at(profiles, i),
                                                                         out);
        g_autofree char *traces =
            verdict_traces(((const struct profile *)profiles->pdata[i])->traces);
        if (traces)
            fprintf(out, "%s  %s\n", presentation->brief ? "" : "\n", traces);
    }
    if (presentation->brief && presentation->more) {
        g_autofree char *more = text_plain(presentation->more);
        fprintf(out, "  More: %s [--html FILE]\n", more);
    }
}

static void name_places(const GPtrArray *profiles)
{
    g_autoptr(Symbols) symbols = symbols_new();
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        symbols_name_summary(symbols, profile->summary);
        for (guint j = 0; profile->detail && j < profile->detail->places->len; j++)
            symbols_name_place(symbols, profile->summary,
                               &g_array_index(profile->detail->places, struct blamed_place, j));
    }
}

static void write_string(const void *text, FILE *out)
{
    fputs(text, out);
}

static bool write_page(const struct presentation *presentation, const GPtrArray *profiles,
                       GError **error)
{
    g_autofree char *page = page_html(profiles, error);
    return page && output_file_write(presentation->html_path, presentation->html_access,
                                     write_string, page, error);
}

int present_profiles(const struct presentation *presentation, const GPtrArray *profiles)
{
    FILE *out = presentation->out ? presentation->out : stdout;
    g_autoptr(GError) error = NULL;
    name_places(profiles);
    if (presentation->html_path && !write_page(presentation, profiles, &error))
        return command_failed(error);
    if (presentation->format == FORMAT_PERFETTO)
        return perfetto_write(profiles, out, &error) ? EXIT_SUCCESS : command_failed(error);
    if (presentation->format == FORMAT_JSON)
        write_json(profiles, out);
    else
        write_text(presentation, profiles, out);
    return EXIT_SUCCESS;
}

static void free_frame(void *profile)
{
    ((struct profile *)profile)->summary = NULL;
    profile_free(profile);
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
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(free_frame);
    for (guint i = 0; i < summaries->len; i++)
        g_ptr_array_add(profiles, profile_new(summaries->pdata[i]));
    int status = present_profiles(presentation, profiles);
    if (status == EXIT_SUCCESS && presentation->format == FORMAT_TEXT && summaries->len > 0)
        point_to_own_copy(summaries->pdata[0]);
    return status;
}

void present_clear(struct presentation *presentation)
{
    g_free(presentation->format_name);
    g_free(presentation->html_path);
}
