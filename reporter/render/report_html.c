// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/report_html.h"

#include "reporter/render/report_charts.h"
#include "reporter/render/report_tables.h"
#include "schema/base/embed.h"
#include "schema/base/text.h"

EMBED_TEXT(report_style, "reporter/render/report.css");

// Takes over `text`.
static void write_between(FILE *out, const char *before, char *text, const char *after)
{
    g_autofree char *escaped = text_html(text);
    fprintf(out, "%s%s%s\n", before, escaped, after);
    g_free(text);
}

static void write_headlines(const struct report *report, FILE *out)
{
    const struct table *table = report->tables->pdata[0];
    struct figures all = report_figures(report, table, &table->overall);
    const struct {
        const char *name;
        double value;
    } headlines[] = {
        {"{Unit}-hours", all.hours},
        {"kWh", all.kwh},
        {"Usage measured, %", all.measured_percent},
        {"Of that, lost, %", all.lost_percent},
        {"Lost {unit}-hours", all.lost_hours},
    };
    fputs("<dl>\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++) {
        write_between(out, "<div><dt>", unit_words(report->unit, headlines[i].name), "</dt>");
        write_between(out, "<dd>",
                      isnan(headlines[i].value) ? g_strdup("unknown")
                                                : text_amount(headlines[i].value),
                      "</dd></div>");
    }
    fputs("</dl>\n", out);
}

static void write_chart(const struct report *report, guint table, enum plot plot, FILE *out)
{
    g_autoptr(Chart) chart = report_chart(report, table, plot);
    if (chart->rows->len == 0)
        return;
    g_autoptr(GBytes) svg = chart_svg(chart);
    g_autofree char *encoded = g_base64_encode(g_bytes_get_data(svg, NULL), g_bytes_get_size(svg));
    g_autofree char *title = text_html(chart->title);
    fprintf(out, "<img alt=\"%s\" src=\"data:image/svg+xml;base64,%s\">\n", title, encoded);
}

static void write_table(const struct report *report, guint table, FILE *out)
{
    static const enum plot plots[] = {[SECTION_SIZE] = PLOT_TOP_SIZES, PLOT_POWER, PLOT_LOST};
    write_chart(report, table, PLOT_USAGE, out);
    for (enum section section = 0; section < SECTION_NONE; section++) {
        g_autoptr(Grid) grid = report_section_grid(report, table, section);
        if (!grid)
            continue;
        write_between(out, "<h3>", report_section_title(report, table, section), "</h3>");
        if (section < G_N_ELEMENTS(plots))
            write_chart(report, table, plots[section], out);
        fputs("<div class=\"scroll\" tabindex=\"0\">\n", out);
        grid_write(grid, GRID_HTML, out);
        write_between(out, "</div>\n<p class=\"note\">",
                      report_section_note(report, table, section), "</p>");
    }
}

void report_write_html(const struct report *report, FILE *out)
{
    const struct grouping *groupings = (const struct grouping *)report->groupings->data;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
          "data:; style-src 'unsafe-inline'\">\n",
          out);
    write_between(out, "<title>", report_title(report), "</title>");
    fprintf(out, "<style>\n%s</style>\n", report_style);
    write_between(out, "<h1>", report_title(report), "</h1>");
    write_headlines(report, out);
    for (guint i = 0; i < report->notes->len; i++)
        write_between(out, "<p class=\"note\">", g_strdup(report->notes->pdata[i]), "</p>");

    fputs("<nav>\n", out);
    for (guint i = 0; i < report->tables->len; i++) {
        fprintf(out, "<a href=\"#table%u\"", i);
        write_between(out, ">", grouping_title(&groupings[i], "Usage"), "</a>");
    }
    fputs("</nav>\n", out);
    for (guint i = 0; i < report->tables->len; i++) {
        fprintf(out, "<h2 id=\"table%u\"", i);
        write_between(out, ">", grouping_title(&groupings[i], "Usage"), "</h2>");
        write_table(report, i, out);
    }
    fputs("</html>\n", out);
}
