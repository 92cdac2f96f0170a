// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/steps.h"

#include "reporter/model/summary_json.h"
#include "reporter/render/grid.h"
#include "reporter/render/summary_text.h"
#include "reporter/render/verdict.h"
#include "schema/base/shorthand.h"

void steps_write_json(const struct job_report *job, const GPtrArray *profiles, FILE *out)
{
    g_autoptr(json_object) root = json_object_new_object();
    if (job)
        json_put(root, "job", job_report_to_json(job));
    json_object *steps = json_put(root, "steps", json_object_new_array());
    for (guint i = 0; i < profiles->len; i++)
        json_append(steps, summary_to_json(profile_at(profiles, i)->summary));
    json_print(out, root);
}

static json_object *job_row(const struct job_report *job)
{
    json_object *row = job_report_to_json(job);
#define X(identifier, name, ...) \
    json_put(row, #name "_core_seconds", json_number(job->ledger.seconds[CLASS_##identifier]));
    LEDGER_CLASSES(X)
#undef X
    return row;
}

static void free_row(void *row)
{
    json_object_put(row);
}

static void add_columns(GPtrArray *columns, json_object *row)
{
    json_object_object_foreach(row, name, value)
    {
        if (!json_object_is_type(value, json_type_array) &&
            !json_object_is_type(value, json_type_object) &&
            !g_ptr_array_find_with_equal_func(columns, name, g_str_equal, NULL))
            g_ptr_array_add(columns, name);
    }
}

void steps_write_csv(const struct job_report *job, const GPtrArray *profiles, FILE *out)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    if (job)
        g_ptr_array_add(rows, job_row(job));
    EACH_POINTER(const struct profile, profile, profiles) {
        g_autofree char *label = summary_label(profile->summary);
        g_ptr_array_add(rows, FACTS_ADD(summary_to_json(profile->summary), FACT_TEXT("id", label)));
    }
    g_ptr_array_add(columns, "id");
    EACH_POINTER(json_object, row, rows)
        add_columns(columns, row);
    g_autoptr(Grid) grid = grid_new();
    EACH_POINTER(const char, name, columns)
        grid_text(grid, name);
    grid_end_heading(grid);
    EACH_POINTER(json_object, row, rows) {
        EACH_POINTER(const char, name, columns) {
            json_object *value = json_object_object_get(row, name);
            if (!value || json_object_is_type(value, json_type_string))
                grid_text(grid, json_object_get_string(value));
            else
                grid_number(grid, "%s", json_object_get_string(value));
        }
    }
    grid_write(grid, GRID_CSV, out);
}

void steps_write_text(const GPtrArray *profiles, bool brief, FILE *out)
{
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        fputs(i && !brief ? "\n" : "", out);
        (brief ? summary_write_brief : summary_write_text)(profile->summary, out);
        g_autofree char *traces = verdict_traces(profile->traces);
        if (traces)
            fprintf(out, "%s  %s\n", brief ? "" : "\n", traces);
    }
}
