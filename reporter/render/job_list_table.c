// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/job_list_table.h"

#include "reporter/model/period.h"
#include "schema/base/text.h"

static const struct {
    const char *name;
    const char *heading; // NULL for a column of CSV alone
    bool is_number;
} columns[] = {
    {"id", "Job", false},
    {"name", "Name", false},
    {"user", "User", false},
    {"account", NULL, false},
    {"application", NULL, false},
    {"start", "Start", false},
    {"state", "State", false},
    {"core_hours", "Core-hours", true},
    {"wasted_core_hours", "Wasted", true},
    {"useful_percent", "Useful %", true},
    {"verdict", "Verdict", false},
    {"finding", NULL, false},
    {"text", "Main finding", false},
};

static void add_row(struct grid *grid, const struct listed_job *job, bool is_csv)
{
    const struct job_report *report = job->report;
    g_autofree char *sentence = job->finding ? finding_first_sentence(job->finding) : NULL;
    double hours = ledger_total(&report->ledger) > 0 ? ledger_total(&report->ledger) / 3600 : NAN;
    double percent = 100 * useful_share(&report->ledger, report->excuse);
    g_autofree char *id = g_uri_escape_string(report->id, NULL, false);
    grid_text(grid, report->id);
    grid_link(grid, g_strconcat("job?id=", id, NULL));
    grid_text(grid, report->name);
    grid_text(grid, report->user);
    if (is_csv) {
        grid_text(grid, report->account);
        grid_text(grid, job->application);
    }
    grid_text(grid, report->start_time > DAY_SECONDS
                        ? time_text((int64_t)report->start_time, is_csv ? "%FT%T%z" : "%F %R").text
                        : NULL);
    grid_text(grid, report->state);
    grid_take_number(grid, is_csv ? text_exact(hours) : text_grouped(text_amount(hours)));
    const struct ledger *ledger = &report->ledger;
    double wasted =
        ledger->wasted == 0 && ledger->seconds[CLASS_UNKNOWN] > 0 ? NAN : ledger->wasted / 3600;
    grid_take_number(grid, is_csv ? text_exact(wasted) : text_grouped(text_amount(wasted)));
    grid_take_number(grid, is_csv           ? text_exact(percent)
                           : isnan(percent) ? g_strdup("-")
                                            : g_strdup_printf("%.0f", percent));
    grid_text(grid, !is_csv && report->verdict == JOB_TOO_SHORT
                        ? "too short"
                        : job_verdict_name(report->verdict));
    if (is_csv)
        grid_text(grid, job->finding ? job->finding->kind : NULL);
    grid_text(grid, sentence);
}

void job_list_write_grid(const struct job_list *list, enum grid_form form, FILE *out)
{
    g_autoptr(Grid) grid = grid_new();
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        const char *heading = form == GRID_CSV ? columns[i].name : columns[i].heading;
        if (columns[i].is_number)
            grid_number(grid, "%s", heading);
        else if (heading)
            grid_text(grid, heading);
    }
    grid_end_heading(grid);
    EACH(const struct listed_job, job, list->jobs)
        add_row(grid, job, form == GRID_CSV);
    grid_write(grid, form, out);
}

void job_list_write_json(const struct job_list *list, FILE *out)
{
    g_autoptr(json_object) root = FACTS(FACT_NUMBER("matched", list->matched));
    json_object *jobs = json_put(root, "jobs", json_object_new_array());
    EACH(const struct listed_job, job, list->jobs)
        json_put(json_append(jobs, job_report_to_json(job->report)), "application",
                 json_text(job->application));
    json_print(out, root);
}
