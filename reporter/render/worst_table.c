// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/worst_table.h"

#include "reporter/model/json.h"
#include "reporter/render/report_tables.h"
#include "schema/base/text.h"

#define AT(member) offsetof(struct lossy_step, member)

static const struct column {
    const char *name;
    const char *heading;
    size_t offset;
    enum { KIND_TEXT, KIND_COUNT, KIND_AMOUNT } kind;
} columns[] = {
    {"step", "Step", AT(id), KIND_TEXT},
    {"wasted_{unit}_hours", "Wasted {unit}-hours", AT(wasted_hours), KIND_AMOUNT},
    {"wasted_percent", "Wasted %", AT(wasted_percent), KIND_AMOUNT},
    {"wasted_kwh", "Wasted kWh", AT(wasted_kwh), KIND_AMOUNT},
    {"mostly", "Mostly", AT(mostly), KIND_TEXT},
    {"lost_{unit}_hours", "Lost {unit}-hours", AT(lost_hours), KIND_AMOUNT},
    {"lost_percent", "Lost %", AT(lost_percent), KIND_AMOUNT},
    {"lost_kwh", "Lost kWh", AT(lost_kwh), KIND_AMOUNT},
    {"{unit}_hours", "{Unit}-hours", AT(hours), KIND_AMOUNT},
    {"nodes", "Nodes", AT(nodes), KIND_COUNT},
    {"application", "Application", AT(application), KIND_TEXT},
    {"user", "User", AT(user), KIND_TEXT},
    {"account", "Account", AT(account), KIND_TEXT},
    {"name", "Name", AT(name), KIND_TEXT},
    {0},
};

// The tables that people read have the waste in place of its parts.
static bool is_shown(const struct column *column, enum grid_form form)
{
    return form == GRID_CSV || !g_str_has_prefix(column->name, "lost_");
}

static void add_cell(struct grid *grid, enum grid_form form, const struct lossy_step *step,
                     const struct column *column)
{
    if (column->kind == KIND_TEXT) {
        const char *text = G_STRUCT_MEMBER(const char *, step, column->offset);
        bool is_label = form != GRID_CSV && column->offset == AT(application);
        bool is_no_name = form != GRID_CSV && column->offset == AT(name) && text_is(text, NO_SRUN);
        grid_text(grid, is_label ? label_for_people(text) : is_no_name ? NULL : text);
        return;
    }
    double value = G_STRUCT_MEMBER(double, step, column->offset);
    bool exact = form == GRID_CSV || column->kind == KIND_COUNT;
    grid_take_number(grid, exact ? text_exact(value) : text_amount(value));
}

void worst_write_grid(const struct worst *worst, enum grid_form form, FILE *out)
{
    g_autoptr(Grid) grid = grid_new();
    for (const struct column *column = columns; column->name; column++) {
        if (!is_shown(column, form))
            continue;
        g_autofree char *heading = form == GRID_CSV ? unit_name(worst->unit, column->name)
                                                    : unit_words(worst->unit, column->heading);
        if (column->kind == KIND_TEXT)
            grid_text(grid, heading);
        else
            grid_number(grid, "%s", heading);
    }
    grid_end_heading(grid);
    for (guint i = 0; i < worst->steps->len; i++)
        for (const struct column *column = columns; column->name; column++)
            if (is_shown(column, form))
                add_cell(grid, form, &g_array_index(worst->steps, struct lossy_step, i), column);
    grid_write(grid, form, out);
}

void worst_write_json(const struct worst *worst, FILE *out)
{
    json_object *steps = json_object_new_array();
    EACH(const struct lossy_step, step, worst->steps) {
        json_object *object = json_object_new_object();
        for (const struct column *column = columns; column->name; column++) {
            g_autofree char *name = unit_name(worst->unit, column->name);
            json_object_object_add(
                object, name,
                column->kind == KIND_TEXT
                    ? json_text(G_STRUCT_MEMBER(const char *, step, column->offset))
                    : json_number(G_STRUCT_MEMBER(double, step, column->offset)));
        }
        json_object_object_add(object, "energy_simulated",
                               json_object_new_boolean(step->simulated));
        json_object_array_add(steps, object);
    }
    g_autoptr(json_object) root = json_object_new_object();
    json_object_object_add(root, "measured_percent",
                           json_number(100 * worst->measured_amount / worst->amount));
    json_object_object_add(root, "steps", steps);
    json_print(out, root);
}
