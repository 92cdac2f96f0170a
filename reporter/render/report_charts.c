// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/report_charts.h"

#include "reporter/render/report_tables.h"
#include "schema/base/order.h"
#include "schema/base/text.h"

enum { TOP_GROUPS = 15, MOST_GROUPS = 40, MOST_LINES = 7 };

static const struct {
    const char *file;
    const char *subject;
    const char *axis;
    enum chart_kind kind;
    guint most_groups;
} plots[PLOT_COUNT] = {
    {"usage", "Usage", "% of {unit}-hours", CHART_BARS, MOST_GROUPS},
    {"top15_boxplot", "Job size", "Size in {size}", CHART_BOXES, TOP_GROUPS},
    {"overall_boxplot", "Job size", "Size in {size}", CHART_BOXES, MOST_GROUPS},
    {"power", "Node power", "Watts a node", CHART_BOXES, TOP_GROUPS},
    {"lost", "Lost time", "Lost {unit}-hours", CHART_BARS, TOP_GROUPS},
};

static double weight_of(const struct group *group, enum plot plot)
{
    return plot == PLOT_LOST ? group->sums.lost_amount : group->sums.amount;
}

static int by_falling_weight(const void *left, const void *right, void *plot)
{
    double a = weight_of(*(const struct group *const *)left, *(enum plot *)plot);
    double b = weight_of(*(const struct group *const *)right, *(enum plot *)plot);
    return ORDER(b, a);
}

static struct spread spread_for(const struct group *group, enum plot plot)
{
    return group->spreads[plot == PLOT_POWER ? MEASURE_WATTS : MEASURE_SIZE];
}

static bool has_data(const struct group *group, enum plot plot)
{
    if (plots[plot].kind == CHART_BOXES)
        return !isnan(spread_for(group, plot).least);
    return plot == PLOT_LOST ? group->sums.measured_amount > 0 : group->sums.amount > 0;
}

static void add_row(struct chart *chart, const struct group *group, struct figures figures,
                    enum plot plot)
{
    struct chart_row row = {chart_text(chart, g_strjoin(", ", label_for_people(group->labels[0]),
                                                        label_for_people(group->labels[1]), NULL)),
                            .points = NULL};
    if (plot == PLOT_USAGE) {
        row.value = figures.usage_percent;
        row.remark = chart_text(chart, g_strdup_printf("%.1f%%", row.value));
    } else if (plot == PLOT_LOST) {
        row.value = figures.lost_hours;
        row.remark = chart_text(chart, g_strdup_printf("%.1f%% of measured", figures.lost_percent));
    } else {
        row.spread = spread_for(group, plot);
    }
    g_array_append_val(chart->rows, row);
}

// Returns how many groups had data.
static guint add_groups(struct chart *chart, const struct report *report, const struct table *table,
                        enum plot plot)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (guint i = 0; i < table->groups->len; i++)
        if (has_data(&g_array_index(table->groups, struct group, i), plot))
            g_ptr_array_add(groups, &g_array_index(table->groups, struct group, i));
    g_ptr_array_sort_with_data(groups, by_falling_weight, &plot);

    if ((plot == PLOT_ALL_SIZES || plot == PLOT_POWER) && groups->len > 0)
        add_row(chart, &table->overall, (struct figures){0}, plot);
    for (guint i = 0; i < MIN(groups->len, plots[plot].most_groups); i++)
        add_row(chart, groups->pdata[i], report_figures(report, table, groups->pdata[i]), plot);
    return groups->len;
}

// Every month from the first to the last, so that one with no usage shows as such.
static void add_months(struct chart *chart, const struct table *table)
{
    struct period span = {INT64_MAX, 0};
    for (guint i = 0; i < table->groups->len; i++) {
        struct period month;
        if (month_parse(g_array_index(table->groups, struct group, i).labels[1], 0, &month))
            span = (struct period){MIN(span.start, month.start), MAX(span.end, month.end)};
    }
    for (int64_t start = span.start; start < span.end; start = month_around(start).end)
        g_ptr_array_add(chart->columns,
                        (char *)chart_text(chart, g_strdup(time_text(start, "%Y-%m").text)));
}

// The groups with one first label come together, the largest first. Returns how many there are.
static guint add_lines(struct chart *chart, const struct table *table)
{
    guint count = 0;
    add_months(chart, table);
    for (guint i = 0; i < table->groups->len; i++) {
        const struct group *group = &g_array_index(table->groups, struct group, i);
        if ((i == 0 || group->labels[0] != group[-1].labels[0]) && ++count <= MOST_LINES) {
            g_array_set_size(chart->rows, count);
            g_array_index(chart->rows, struct chart_row, count - 1) =
                (struct chart_row){chart_text(chart, g_strdup(label_for_people(group->labels[0]))),
                                   .points = g_new0(double, chart->columns->len)};
        }
        guint column = 0;
        if (count <= MOST_LINES && g_ptr_array_find_with_equal_func(
                                       chart->columns, group->labels[1], g_str_equal, &column))
            g_array_index(chart->rows, struct chart_row, count - 1).points[column] =
                group->sums.amount / 3600;
    }
    return count;
}

static char *subtitle(const struct report *report, const struct table *table, enum plot plot,
                      guint shown, guint count)
{
    struct figures all = report_figures(report, table, &table->overall);
    g_autofree char *title = report_title(report);
    GString *text = g_string_new(NULL);
    if (strcmp(title, "Usage") != 0)
        g_string_append_printf(text, "%s. ", title);
    if (shown < count)
        g_string_append_printf(text, "The largest %u of %u. ", shown, count);
    if (plot == PLOT_POWER && table->overall.sums.simulated_rows > 0)
        g_string_append(text, "Simulated. ");
    if ((plot == PLOT_POWER || plot == PLOT_LOST) && all.hours > 0)
        g_string_append_printf(text, "Covers %.1f%% of usage. ",
                               plot == PLOT_LOST ? all.measured_percent : all.energy_coverage);
    if (table->overlapping && plots[plot].kind == CHART_BARS)
        g_string_append(text, "Groups overlap. ");
    return g_string_free(text, false);
}

struct chart *report_chart(const struct report *report, guint table_index, enum plot plot)
{
    const struct table *table = report->tables->pdata[table_index];
    const struct grouping *grouping =
        &g_array_index(report->groupings, struct grouping, table_index);
    bool trend = plot == PLOT_USAGE && grouping->count == 2 && grouping->by[1] == DIMENSION_MONTH;
    struct chart *chart = chart_new(trend ? CHART_LINES : plots[plot].kind);
    guint count = trend ? add_lines(chart, table) : add_groups(chart, report, table, plot);

    g_autofree char *axis = unit_words(report->unit, trend ? "{Unit}-hours" : plots[plot].axis);
    const char *key =
        chart->kind == CHART_BOXES ? " (range, usage-weighted quartiles, and mean \u25c6)" : "";
    chart->logarithmic = plot == PLOT_TOP_SIZES || plot == PLOT_ALL_SIZES;
    chart->title = chart_text(chart, grouping_title(grouping, plots[plot].subject));
    chart->subtitle = chart_text(
        chart, subtitle(report, table, plot, trend ? MOST_LINES : plots[plot].most_groups, count));
    chart->axis = chart_text(chart, g_strconcat(axis, key, NULL));
    return chart;
}

bool report_save_charts(const struct report *report, const char *prefix,
                        const char *const names[PLOT_COUNT], enum output_access allowed,
                        GError **error)
{
    for (guint i = 0; i < report->tables->len; i++) {
        const struct grouping *grouping = &g_array_index(report->groupings, struct grouping, i);
        g_autofree char *by = grouping_name(grouping, "_");
        for (enum plot plot = 0; plot < PLOT_COUNT; plot++) {
            g_autoptr(Chart) chart = report_chart(report, i, plot);
            g_autofree char *path =
                names && grouping->by[0] == DIMENSION_APPLICATION
                    ? g_strdup_printf("%s_%s.png", prefix, names[plot])
                    : g_strdup_printf("%s_%s_%s.png", prefix, by, plots[plot].file);
            if (!chart_save_png(chart, path, allowed, error))
                return false;
        }
    }
    return true;
}
