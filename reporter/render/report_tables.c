// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/report_tables.h"

#include <math.h>

#include "reporter/model/json.h"
#include "reporter/render/document.h"
#include "schema/base/text.h"

enum { REPORT_JSON_VERSION = 1 };

struct column {
    const char *name;
    const char *heading;
    size_t offset;
    enum section section;
    enum { KIND_COUNT, KIND_AMOUNT, KIND_PERCENT } kind;
};

static const struct column columns[] = {
#define X(member, name, section, heading, kind) \
    {name, heading, offsetof(struct figures, member), SECTION_##section, KIND_##kind},
    FIGURES(X)
#undef X
        {0},
};

char *unit_words(enum unit unit, const char *pattern)
{
    static const char *const words[UNIT_COUNT][3] = {{"node", "Node", "cores"},
                                                     {"core", "Core", "cores"},
                                                     {"GPU", "GPU", "GPUs"},
                                                     {"billing", "Billing", "cores"}};
    GString *text = g_string_new(pattern);
    g_string_replace(text, "{unit}", words[unit][0], 0);
    g_string_replace(text, "{Unit}", words[unit][1], 0);
    g_string_replace(text, "{size}", words[unit][2], 0);
    return g_string_free(text, false);
}

char *unit_name(enum unit unit, const char *pattern)
{
    g_autofree char *name = unit_words(unit, pattern);
    return g_ascii_strdown(name, -1);
}

static const struct grouping *grouping_at(const struct report *report, guint table)
{
    return &g_array_index(report->groupings, struct grouping, table);
}

// Row 0 is the overall one.
static const struct group *row_at(const struct table *table, guint row)
{
    return row == 0 ? &table->overall : &g_array_index(table->groups, struct group, row - 1);
}

char *report_title(const struct report *report)
{
    return title_of_period("Usage", report->scope, report->period);
}

char *grouping_title(const struct grouping *grouping, const char *subject)
{
    GString *title = g_string_new(subject);
    for (unsigned i = 0; i < grouping->count; i++) {
        g_string_append(title, i ? " and " : " by ");
        const char *heading = dimensions[grouping->by[i]].heading;
        bool initials = g_ascii_isupper(heading[1]) || g_ascii_isupper(heading[2]);
        g_string_append_c(title, initials ? heading[0] : g_ascii_tolower(heading[0]));
        g_string_append(title, heading + 1);
    }
    return g_string_free(title, false);
}

char *report_section_title(const struct report *report, guint table, enum section section)
{
    static const char *const subjects[] = {"Job size", "Node power", "Lost time",
                                           "Use of core-hours", "Cost"};
    return grouping_title(grouping_at(report, table), subjects[section]);
}

char *report_section_note(const struct report *report, guint table_index, enum section section)
{
    const struct table *table = report->tables->pdata[table_index];
    struct figures all = report_figures(report, table, &table->overall);
    GString *note = g_string_new(NULL);
    if (section == SECTION_LOST)
        g_string_append(note, "Lost % is of the measured usage. ");
    else if (section == SECTION_LEDGER)
        g_string_append(note, "Busy is CPU time in which waits were not measured. Wasted % is of "
                              "all usage; it leaves out what is unknown, and idle "
                              "CPUs that were held for memory or GPUs, or not asked for. ");
    else if (section != SECTION_COST)
        g_string_append(note, "Quartiles are weighted by usage. ");
    else if (report->rates.currency)
        g_string_append_printf(note, "Costs are in %s. ", report->rates.currency);
    if (all.hours > 0)
        g_string_append_printf(
            note, "%.1f%% of the usage has an energy reading, and %.1f%% a lost-time measurement. ",
            all.energy_coverage, all.measured_percent);
    if (table->overlapping)
        g_string_append(
            note, "An application counts in full under each of its motifs, so the rows add up to "
                  "more than the overall one. ");
    if (section != SECTION_SIZE && table->overall.sums.simulated_rows > 0)
        g_string_append(note, "Watts and kWh are simulated.");
    return g_strchomp(g_string_free(note, false));
}

static char *rounded(const struct column *column, double value)
{
    if (!isfinite(value) || column->kind == KIND_AMOUNT)
        return text_amount(value);
    return g_strdup_printf("%.*f", column->kind == KIND_PERCENT, value);
}

static bool has_measurements(const struct sums *sums, enum section section)
{
    if (section == SECTION_LEDGER)
        return ledger_sum(&sums->ledger, CLASS_WORKING, CLASS_UNUSED) >
               sums->ledger.seconds[CLASS_LOST];
    if (section == SECTION_POWER)
        return sums->joule_rows > 0;
    return section != SECTION_LOST || sums->measured_amount > 0;
}

struct grid *report_section_grid(const struct report *report, guint table_index,
                                 enum section section, const struct links *links)
{
    const struct table *table = report->tables->pdata[table_index];
    const struct grouping *grouping = grouping_at(report, table_index);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (const struct column *column = columns; column->name; column++)
        if (column->section == section && report_has_figure(report, column->offset))
            g_ptr_array_add(shown, (void *)column);
    if (shown->len == 0 || !has_measurements(&table->overall.sums, section))
        return NULL;

    struct grid *grid = grid_new();
    for (unsigned i = 0; i < grouping->count; i++)
        grid_text(grid, dimensions[grouping->by[i]].heading);
    for (guint i = 0; i < shown->len; i++)
        grid_take_number(
            grid, unit_words(report->unit, ((const struct column *)shown->pdata[i])->heading));
    grid_end_heading(grid);

    for (guint row = 0; row <= table->groups->len; row++) {
        struct figures figures = report_figures(report, table, row_at(table, row));
        const char *const *labels = row_at(table, row)->labels;
        struct grouping own = row == 0 ? (struct grouping){0} : *grouping;
        g_autofree char *jobs = links_address(links, own, labels, TO_JOBS);
        for (unsigned i = 0; i < grouping->count; i++) {
            grid_text(grid, label_for_people(labels[i]));
            grid_link(grid, row == 0 ? NULL : links_address(links, own, labels, TO_REPORT));
        }
        EACH_POINTER(const struct column, column, shown) {
            grid_take_number(grid, text_grouped(rounded(
                                       column, G_STRUCT_MEMBER(double, &figures, column->offset))));
            grid_link(grid, g_strdup(jobs));
        }
    }
    return grid;
}

char *grouping_name(const struct grouping *grouping, const char *separator)
{
    return g_strjoin(separator, dimensions[grouping->by[0]].name,
                     grouping->count > 1 ? dimensions[grouping->by[1]].name : NULL, NULL);
}

// In core-hours, lost time has the name of the ledger's class, which stands for both.
static bool is_listed(const struct report *report, const struct column *column)
{
    return report_has_figure(report, column->offset) &&
           !(report->unit == UNIT_CORE && column->offset == offsetof(struct figures, lost_hours));
}

static void add_csv_row(struct grid *grid, const struct report *report, guint table_index,
                        guint row)
{
    const struct table *table = report->tables->pdata[table_index];
    g_autofree char *by = grouping_name(grouping_at(report, table_index), ":");
    struct figures figures = report_figures(report, table, row_at(table, row));
    grid_text(grid, by);
    grid_text(grid, row_at(table, row)->labels[0]);
    grid_text(grid, row_at(table, row)->labels[1]);
    for (const struct column *column = columns; column->name; column++) {
        double value = G_STRUCT_MEMBER(double, &figures, column->offset);
        if (is_listed(report, column))
            grid_take_number(grid, text_exact(value));
    }
}

void report_write_csv(const struct report *report, FILE *out)
{
    g_autoptr(Grid) grid = grid_new();
    grid_text(grid, "by");
    grid_text(grid, "group");
    grid_text(grid, "subgroup");
    for (const struct column *column = columns; column->name; column++)
        if (is_listed(report, column))
            grid_take_number(grid, unit_name(report->unit, column->name));
    grid_end_heading(grid);

    for (guint i = 0; i < report->tables->len; i++)
        for (guint row = 0; row <= ((const struct table *)report->tables->pdata[i])->groups->len;
             row++)
            add_csv_row(grid, report, i, row);
    grid_write(grid, GRID_CSV, out);
}

static json_object *row_json(const struct report *report, const struct table *table, guint row)
{
    const struct group *group = row_at(table, row);
    struct figures figures = report_figures(report, table, group);
    json_object *object = json_object_new_object();
    json_object_object_add(object, "group", json_text(group->labels[0]));
    json_object_object_add(object, "subgroup", json_text(group->labels[1]));
    for (const struct column *column = columns; column->name; column++) {
        g_autofree char *name = unit_name(report->unit, column->name);
        if (is_listed(report, column))
            json_object_object_add(object, name,
                                   json_number(G_STRUCT_MEMBER(double, &figures, column->offset)));
    }
    return object;
}

static json_object *table_json(const struct report *report, guint index)
{
    const struct table *table = report->tables->pdata[index];
    g_autofree char *by = grouping_name(grouping_at(report, index), ":");
    json_object *rows = json_object_new_array();
    for (guint row = 1; row <= table->groups->len; row++)
        json_object_array_add(rows, row_json(report, table, row));

    json_object *object = json_object_new_object();
    json_object_object_add(object, "by", json_text(by));
    json_object_object_add(object, "overlapping", json_object_new_boolean(table->overlapping));
    json_object_object_add(object, "overall", row_json(report, table, 0));
    json_object_object_add(object, "rows", rows);
    return object;
}

static json_object *time_json(int64_t time)
{
    return json_text(time > 0 && time < INT64_MAX ? time_text(time, "%FT%T%z").text : NULL);
}

void report_write_json(const struct report *report, FILE *out)
{
    json_object *notes = json_object_new_array();
    json_object *tables = json_object_new_array();
    for (guint i = 0; i < report->notes->len; i++)
        json_object_array_add(notes, json_text(report->notes->pdata[i]));
    for (guint i = 0; i < report->tables->len; i++)
        json_object_array_add(tables, table_json(report, i));

    g_autoptr(json_object) root = json_object_new_object();
    json_object_object_add(root, "version", json_number(REPORT_JSON_VERSION));
    json_object_object_add(root, "start", time_json(report->period.start));
    json_object_object_add(root, "end", time_json(report->period.end));
    json_object_object_add(root, "rejected_rows", json_number(report->rejected_rows));
    json_object_object_add(root, "notes", notes);
    json_object_object_add(root, "tables", tables);
    json_object *unknown = json_put(root, "unknown", json_object_new_array());
    g_autofree char *hours = unit_name(report->unit, "{unit}_hours");
    EACH(const struct unknown_program, program, report->unknown.programs) {
        g_autofree char *entry = unknown_entry(program->name);
        json_object *object = json_append(unknown, json_object_new_object());
        json_put(object, "executable", json_text(program->name));
        json_put(object, hours, json_number(program->amount / 3600));
        json_put(object, "catalog_entry", json_text(entry));
    }
    json_print(out, root);
}
