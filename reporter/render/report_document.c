// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/report_document.h"

#include "reporter/render/overview_text.h"
#include "reporter/render/report_charts.h"
#include "reporter/render/report_tables.h"
#include "schema/base/text.h"

static void write_chart(const struct report *report, guint table, enum plot plot,
                        struct document document)
{
    g_autoptr(Chart) chart = document.is_html ? report_chart(report, table, plot) : NULL;
    if (chart)
        document_chart(document, chart);
}

static void write_table(const struct report *report, guint table, struct document document)
{
    static const enum plot plots[] = {[SECTION_SIZE] = PLOT_TOP_SIZES, PLOT_POWER, PLOT_LOST};
    if (document.is_html)
        document_heading(
            document, 2,
            grouping_title(&g_array_index(report->groupings, struct grouping, table), "Usage"));
    write_chart(report, table, PLOT_USAGE, document);
    for (enum section section = 0; section < SECTION_NONE; section++) {
        g_autoptr(Grid) grid = report_section_grid(report, table, section, document.links);
        if (!grid)
            continue;
        document_heading(document, 2 + document.is_html,
                         report_section_title(report, table, section));
        if (section < G_N_ELEMENTS(plots))
            write_chart(report, table, plots[section], document);
        document_markup(document, "<div class=\"totalled\">");
        document_grid(document, grid);
        document_markup(document, "</div>\n");
        document_note(document, report_section_note(report, table, section));
    }
}

static void write_unknown(const struct report *report, struct document document)
{
    const struct table *table = report->tables->pdata[0];
    if (report->unknown.programs->len == 0)
        return;
    g_autoptr(Grid) grid = grid_new();
    GString *entries = g_string_new(NULL);
    grid_text(grid, "Executable");
    grid_take_number(grid, unit_words(report->unit, "{Unit}-hours"));
    grid_number(grid, "Usage %%");
    grid_end_heading(grid);
    EACH(const struct unknown_program, program, report->unknown.programs) {
        g_autofree char *entry = unknown_entry(program->name);
        g_string_append(entries, entry ? entry : "");
        grid_text(grid, program->name);
        grid_take_number(grid, text_grouped(text_amount(program->amount / 3600)));
        grid_number(grid, "%.1f", 100 * program->amount / table->overall.sums.amount);
    }
    document_heading(document, 2, g_strdup("The largest programs in " LABEL_UNKNOWN));
    document_grid(document, grid);
    document_note(
        document,
        g_strdup("To give them rows of their own, add these to the site's catalog (report.catalog "
                 "in workviz.yaml), each under its application's name and with its motifs:"));
    document_code(document, g_string_free(entries, false));
}

void report_write_document(const struct report *report, const struct overview *overview,
                           struct document document)
{
    document_start(document, report_title(report));
    overview_write(report, overview, document);
    for (guint table = 0; table < report->tables->len; table++)
        write_table(report, table, document);
    write_unknown(report, document);
    if (report->notes->len > 0) {
        document_heading(document, 2, g_strdup("Notes"));
        document_list(document, report->notes);
    }
    document_end(document);
}
