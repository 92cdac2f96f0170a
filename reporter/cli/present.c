// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/present.h"

#include "reporter/command/served.h"
#include "reporter/page/page.h"
#include "reporter/query/profiles.h"
#include "reporter/read/copy/inputs.h"
#include "reporter/render/job_text.h"
#include "reporter/render/perfetto.h"
#include "reporter/render/steps.h"
#include "schema/abi/copy_order.h"
#include "schema/base/text.h"

GOptionGroup *present_options(struct presentation *presentation)
{
    const GOptionEntry options[] = {
        TEXT_OPTION("format", 0, &presentation->format_name, "FORMAT",
                    "text (the default), json, csv, or perfetto for traced events"),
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
                                (const char *[]){"text", "json", "csv", "perfetto", NULL});
    presentation->format = (unsigned)MAX(format, 0);
    return format >= 0;
}

static void write_text(const struct presentation *presentation, const GPtrArray *profiles,
                       FILE *out)
{
    if (presentation->job) {
        job_write_text(presentation->job, out);
        fputs(profiles->len > 0 ? "\n" : "", out);
    }
    steps_write_text(profiles, presentation->brief, out);
    if (presentation->brief && presentation->more) {
        g_autofree char *more = text_plain(presentation->more);
        fprintf(out, "  More: %s [--html FILE]\n", more);
    }
}

static void write_string(const void *text, FILE *out)
{
    fputs(text, out);
}

int present_page(const struct presentation *presentation, const char *page)
{
    g_autoptr(GError) error = NULL;
    return output_file_write(presentation->html_path, presentation->html_access, write_string, page,
                             &error)
               ? EXIT_SUCCESS
               : command_failed(error);
}

int present_profiles(const struct presentation *presentation, const GPtrArray *profiles)
{
    FILE *out = presentation->out ? presentation->out : stdout;
    g_autoptr(GError) error = NULL;
    if (!served_viewer())
        profiles_name_places(profiles);
    g_autofree char *page =
        presentation->html_path ? page_html(presentation->job, profiles, "", &error) : NULL;
    if (error)
        return command_failed(error);
    if (page && present_page(presentation, page) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    if (presentation->format == FORMAT_PERFETTO)
        return perfetto_write(profiles, out, &error) ? EXIT_SUCCESS : command_failed(error);
    if (presentation->format == FORMAT_JSON)
        steps_write_json(presentation->job, profiles, out);
    else if (presentation->format == FORMAT_CSV)
        steps_write_csv(presentation->job, profiles, out);
    else
        write_text(presentation, profiles, out);
    return EXIT_SUCCESS;
}

// Nothing else tells the user of `sbatch --workviz` that there is one.
void present_own_copy(const struct presentation *presentation, double job_id)
{
    g_auto(Inputs) inputs = {0};
    g_autofree char *folders = g_strdup_printf(COPY_PREFIX "%.0f.*", job_id);
    if (presentation->format == FORMAT_TEXT && !served_viewer() &&
        inputs_find(&inputs, (const char *[]){folders, NULL}, NULL) &&
        inputs.paths[INPUT_PART]->len > 0)
        printf("\nMore, from your own copy: workviz show %.0f [--html FILE]\n", job_id);
}

int present_summaries(const struct presentation *presentation, GPtrArray *summaries)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(profile_free);
    profiles_take_summaries(profiles, summaries);
    int status = present_profiles(presentation, profiles);
    if (status == EXIT_SUCCESS && profiles->len > 0)
        present_own_copy(presentation, profile_at(profiles, 0)->summary->job_id);
    return status;
}

void present_clear(struct presentation *presentation)
{
    g_free(presentation->format_name);
    g_free(presentation->html_path);
}
