// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/scaling_text.h"

#include "reporter/model/finding.h"
#include "reporter/render/paragraph.h"
#include "schema/base/text.h"

// Less growth than this is not worth a word.
#define NOTABLE 0.05

enum shown { ALWAYS, WITH_GPUS, WITH_REPEATS, IF_KNOWN };

// X(name, heading, when people see it, its format for them or NULL for an amount, its value)
#define COLUMNS(X)                                                                \
    X("nodes", "Nodes", ALWAYS, "%.0f", size->runs->nodes)                        \
    X("cores", "Cores", IF_KNOWN, "%.0f", size->runs->cores)                      \
    X("gpus", "GPUs", WITH_GPUS, "%.0f", size->runs->gpus)                        \
    X("runs", "Runs", WITH_REPEATS, "%.0f", size->run_count)                      \
    X("seconds", "Time (s)", ALWAYS, "%.10g", size->median.seconds)               \
    X("min_seconds", "Least", WITH_REPEATS, "%.10g", size->runs->figures.seconds) \
    X("max_seconds", "Most", WITH_REPEATS, "%.10g",                               \
      size->runs[size->run_count - 1].figures.seconds)                            \
    X("speedup", "Speed-up", ALWAYS, "%.2f", size->speedup)                       \
    X("efficiency", "Efficiency", ALWAYS, "%.0f%%", size->efficiency)             \
    X("node_hours", "Node-hours", ALWAYS, NULL, size->median.node_hours)          \
    X("core_hours", "Core-hours", IF_KNOWN, NULL, size->median.core_hours)        \
    X("kwh", "kWh", IF_KNOWN, NULL, size->median.kwh)                             \
    X("cost", "Cost", IF_KNOWN, NULL, size->median.cost)

static const struct column {
    const char *name;
    const char *heading;
    enum shown shown;
    const char *format;
} columns[] = {
#define X(name, heading, shown, format, value) {name, heading, shown, format},
    COLUMNS(X)
#undef X
};

static const char *const growth_names[GROWTH_COUNT] = {"imbalance", "transfer", "io", "serial"};

static double value_of(const struct scaling_size *size, size_t column)
{
#define X(name, heading, shown, format, value) value,
    return (double[]){COLUMNS(X)}[column];
#undef X
}

static bool is_shown(const struct scaling *scaling, size_t column)
{
    bool shown = false;
    EACH(const struct scaling_size, size, scaling->sizes)
        shown |= (bool[]){true, size->runs->gpus > 0, size->run_count > 1,
                          !isnan(value_of(size, column))}[columns[column].shown];
    return shown;
}

static char *cell_of(const struct column *column, double value)
{
    if (!column->format || isnan(value))
        return text_amount(value);
    return g_strdup_printf(column->format,
                           g_str_has_suffix(column->format, "%%") ? 100 * value : value);
}

static void write_table(const struct scaling *scaling, enum grid_form form, FILE *out)
{
    g_autoptr(Grid) grid = grid_new();
    bool shown[G_N_ELEMENTS(columns)];
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if ((shown[i] = form == GRID_CSV || is_shown(scaling, i)))
            grid_number(grid, "%s", form == GRID_CSV ? columns[i].name : columns[i].heading);
    grid_end_heading(grid);
    EACH(const struct scaling_size, size, scaling->sizes)
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            if (shown[i])
                grid_take_number(grid, form == GRID_CSV
                                           ? text_exact(value_of(size, i))
                                           : text_grouped(cell_of(&columns[i], value_of(size, i))));
    grid_write(grid, form, out);
}

static const char *unit_word(enum unit unit)
{
    return unit == UNIT_GPU ? "GPU" : unit == UNIT_CORE ? "core" : "node";
}

static struct short_text name_of(const struct scaling *scaling, const struct scaling_size *size)
{
    struct short_text name;
    double extent = scaling_extent(size->runs, scaling->unit);
    g_snprintf(name.text, sizeof name.text,
               scaling->unit == UNIT_NODE ? "%.0f %s%s" : "%.0f %s%s on %.0f node%s", extent,
               unit_word(scaling->unit), plural(extent), size->runs->nodes,
               plural(size->runs->nodes));
    return name;
}

static char *recommendation(const struct scaling *scaling)
{
    const struct scaling_size *base = (const struct scaling_size *)scaling->sizes->data;
    const struct scaling_size *best = scaling->recommended;
    double least = 100 * scaling->least_efficiency;
    if (best == base)
        return g_strdup_printf(
            "Ask for %s: no larger size is faster at %.10g%% efficiency or more.%s",
            name_of(scaling, best).text, least,
            base->runs->nodes > 1 ? " Smaller sizes were not tried." : "");
    return g_strdup_printf(
        "Ask for %s: it %s %.2f times as fast as %s, at %.0f%% efficiency. %s %.10g%%%s",
        name_of(scaling, best).text, scaling->weak ? "gets through work" : "is", best->speedup,
        name_of(scaling, base).text, 100 * best->efficiency,
        best == base + scaling->sizes->len - 1 ? "That is within the site's limit of"
                                               : "No larger size is faster and keeps",
        least, best == base + scaling->sizes->len - 1 ? "; larger sizes were not tried." : ".");
}

static char *economy(const struct scaling *scaling)
{
    GString *text =
        g_string_new(scaling->weak ? "For the same work, the cheapest" : "The cheapest");
    if (!scaling->priced)
        g_string_append_printf(text, " in %s-hours", unit_word(scaling->unit));
    g_string_append_printf(text, " is %s.", name_of(scaling, scaling->cheapest).text);
    if (scaling->thriftiest)
        g_string_append_printf(text, " The least energy is used on %s.",
                               name_of(scaling, scaling->thriftiest).text);
    if (scaling->priced && scaling->currency)
        g_string_append_printf(text, " Costs are in %s.", scaling->currency);
    return g_string_free(text, false);
}

// GROWTH_COUNT if it is unknown, or little efficiency was lost.
static enum growth most_grown(const struct scaling_size *size)
{
    enum growth most = 0;
    for (enum growth kind = 0; kind < GROWTH_COUNT; kind++)
        most = size->growth[kind] > size->growth[most] ? kind : most;
    return size->growth[most] > 0 && size->efficiency < 1 - NOTABLE ? most : GROWTH_COUNT;
}

static char *what_grew(const struct scaling *scaling, const struct scaling_size *size)
{
    static const char *const words[GROWTH_COUNT] = {
        "imbalance (most ranks waiting for a few)", "transfer and brief waits", "I/O",
        "serial code (start-up, or work that does not divide)"};
    enum growth most = most_grown(size);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "What grew on %s, as shares of its time: %s, %.0f%%",
                    name_of(scaling, size).text, words[most], 100 * size->growth[most]);
    for (enum growth kind = 0; kind < GROWTH_COUNT; kind++)
        if (kind != most && size->growth[kind] >= NOTABLE)
            g_string_append_printf(text, "; %s, %.0f%%", words[kind], 100 * size->growth[kind]);
    return g_string_free(g_string_append_c(text, '.'), false);
}

void scaling_write(const struct scaling *scaling, enum grid_form form, FILE *out)
{
    write_table(scaling, form, out);
    if (form == GRID_CSV)
        return;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(lines, recommendation(scaling));
    g_ptr_array_add(lines, economy(scaling));
    EACH(const struct scaling_size, size, scaling->sizes)
        if (most_grown(size) != GROWTH_COUNT)
            g_ptr_array_add(lines, what_grew(scaling, size));
    if (scaling->runs->len > scaling->sizes->len)
        g_ptr_array_add(lines, g_strdup("Figures are the medians of a size's runs."));
    EACH_POINTER(const char, note, scaling->notes)
        g_ptr_array_add(lines, g_strdup(note));

    fputc('\n', out);
    EACH_POINTER(const char, line, lines) {
        g_autofree char *escaped = text_markdown(line);
        if (form == GRID_MARKDOWN)
            fprintf(out, "- %s\n", escaped);
        else
            paragraph_wrap(out, "  -", line);
    }
}

static json_object *size_json(const struct scaling_size *size)
{
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        json_put(object, columns[i].name, json_number(value_of(size, i)));
    json_object *ids = json_put(object, "jobs", json_object_new_array());
    for (guint i = 0; i < size->run_count; i++)
        json_append(ids, json_text(size->runs[i].id));
    json_object *growth = json_put(
        object, "growth", isnan(size->growth[GROWTH_SERIAL]) ? NULL : json_object_new_object());
    for (enum growth kind = 0; growth && kind < GROWTH_COUNT; kind++)
        json_put(growth, growth_names[kind], json_number(size->growth[kind]));
    json_put(object, "grew",
             json_text(most_grown(size) == GROWTH_COUNT ? NULL : growth_names[most_grown(size)]));
    return object;
}

void scaling_write_json(const struct scaling *scaling, FILE *out)
{
    g_autoptr(json_object) root =
        FACTS(FACT_FLAG("weak", scaling->weak),
              FACT_NUMBER("least_efficiency", scaling->least_efficiency),
              FACT_NUMBER("recommended_nodes", scaling->recommended->runs->nodes),
              FACT_NUMBER("recommended_cores", scaling->recommended->runs->cores),
              FACT_NUMBER("cheapest_nodes", scaling->cheapest->runs->nodes));
    json_put(root, "least_energy_nodes",
             json_number(scaling->thriftiest ? scaling->thriftiest->runs->nodes : NAN));
    json_object *sizes = json_put(root, "sizes", json_object_new_array());
    json_object *notes = json_put(root, "notes", json_object_new_array());
    EACH(const struct scaling_size, size, scaling->sizes)
        json_append(sizes, size_json(size));
    EACH_POINTER(const char, note, scaling->notes)
        json_append(notes, json_text(note));
    json_print(out, root);
}

struct chart *scaling_chart(const struct scaling *scaling)
{
    guint count = scaling->sizes->len;
    const struct scaling_size *sizes = (const struct scaling_size *)scaling->sizes->data;
    struct chart *chart = chart_new(CHART_LINES);
    struct chart_row rows[] = {
        {"Measured", .points = g_new(double, count)},
        {"Ideal", .points = g_new(double, count)},
        {chart_text(chart, g_strdup_printf("%.10g%% efficiency", 100 * scaling->least_efficiency)),
         .points = g_new(double, count)},
    };
    chart->logarithmic = true;
    chart->title = scaling->weak ? "Weak scaling" : "Strong scaling";
    chart->subtitle = "From the median elapsed time of each size. Both axes are logarithmic.";
    chart->axis = chart_text(chart, g_strdup_printf("%s over %s",
                                                    scaling->weak ? "Scaled speed-up" : "Speed-up",
                                                    name_of(scaling, sizes).text));
    chart->across = scaling->unit == UNIT_GPU    ? "GPUs"
                    : scaling->unit == UNIT_CORE ? "Cores"
                                                 : "Nodes";
    chart->places = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(
            chart->columns,
            (char *)chart_text(chart, text_exact(scaling_extent(sizes[i].runs, scaling->unit))));
        chart->places[i] = log(sizes[i].ratio) / log(fmax(sizes[count - 1].ratio, 1.001));
        rows[0].points[i] = sizes[i].speedup;
        rows[1].points[i] = sizes[i].ratio;
        rows[2].points[i] = sizes[i].ratio * scaling->least_efficiency;
    }
    g_array_append_vals(chart->rows, rows, G_N_ELEMENTS(rows));
    return chart;
}
