// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/comparison_text.h"

#include <math.h>

#include "reporter/model/summary_json.h"
#include "reporter/render/grid.h"
#include "reporter/render/paragraph.h"
#include "reporter/render/verdict.h"
#include "schema/base/text.h"

enum { MOST_MOVES = 8 };

// A smaller part of the longer step is noise.
#define LEAST_MOVE 0.001

enum quantity { IN_SECONDS, IN_SHARE, IN_NODE_HOURS, IN_JOULES, IN_WATTS };

// Node-hours are a field's value times the step's node-hours.
static const struct figure {
    const char *key;
    const char *label;
    enum quantity quantity;
    size_t offset; // 0 for the value 1
} figures[] = {
#define FIELD(member, label, quantity)                             \
    {                                                              \
#member, label, quantity, offsetof(struct summary, member) \
    }
    FIELD(elapsed_seconds, "elapsed", IN_SECONDS),
    FIELD(productive_seconds, "productive", IN_SECONDS),
    FIELD(lost_seconds, "lost", IN_SECONDS),
    FIELD(communication_seconds, "communication", IN_SECONDS),
    FIELD(unresolved_seconds, "unresolved", IN_SECONDS),
    FIELD(lost_fraction, "lost, of the step", IN_SHARE),
    FIELD(load_balance, "load balance", IN_SHARE),
    FIELD(parallel_efficiency, "parallel efficiency", IN_SHARE),
    {"node_hours", "node-hours", IN_NODE_HOURS, 0},
    {"lost_node_hours", "lost node-hours", IN_NODE_HOURS, offsetof(struct summary, lost_share)},
    FIELD(energy_joules, "energy", IN_JOULES),
    FIELD(mean_node_watts, "power of a node", IN_WATTS),
#undef FIELD
};

static double value_of(const struct figure *figure, const struct summary *summary)
{
    double value = figure->offset ? G_STRUCT_MEMBER(double, summary, figure->offset) : 1;
    return figure->quantity == IN_NODE_HOURS ? value * summary_node_hours(summary) : value;
}

static char *amount(double value, enum quantity quantity)
{
    if (quantity == IN_SECONDS || !isfinite(value))
        return g_strdup(text_duration(value, PRECISE).text);
    if (quantity == IN_SHARE)
        return g_strdup_printf("%.1f%%", 100 * value);
    if (quantity == IN_WATTS)
        return g_strdup_printf("%.0f W", value);
    return quantity == IN_JOULES ? text_energy(value) : text_amount(value);
}

static void add_change(struct grid *grid, double before, double after, enum quantity quantity)
{
    double change = after - before;
    g_autofree char *size = amount(fabs(change), quantity);
    change = isfinite(change) && !strpbrk(size, "123456789") ? 0 : change;
    const char *sign = change > 0 ? "+" : change < 0 ? "-" : "";
    if (quantity == IN_SHARE && isfinite(change))
        grid_number(grid, "%s%.1f pt", sign, 100 * fabs(change));
    else
        grid_number(grid, "%s%s", sign, size);
    if (quantity == IN_SHARE || !isfinite(change / before) || fabs(change / before) <= 0.005)
        grid_number(grid, "%s", "");
    else if (after >= 10 * before)
        grid_number(grid, "x%.0f", after / before);
    else
        grid_number(grid, "%+.0f%%", 100 * change / before);
}

static void add_move(struct grid *grid, const struct move *move)
{
    double fall = move->seconds[BEFORE] - move->most[AFTER];
    double rise = move->seconds[AFTER] - move->most[BEFORE];
    if (fall > 0 || rise > 0) {
        grid_number(grid, "%s%s", fall > 0 ? "< -" : "> +",
                    text_duration(fmax(fall, rise), PRECISE).text);
        grid_number(grid, "%s", "");
    } else {
        add_change(grid, move->seconds[BEFORE], move->seconds[AFTER], IN_SECONDS);
    }
}

static struct grid *start_table(const char *heading)
{
    struct grid *grid = grid_new();
    static const char *const columns[] = {"A", "B", "Change", "Of A"};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        grid_number(grid, "%s", columns[i]);
    grid_text(grid, heading);
    grid_end_heading(grid);
    return grid;
}

// Frees the moves.
static void write_moves(const char *heading, GArray *moves, double least_seconds, FILE *out)
{
    g_autoptr(Grid) grid = start_table(heading);
    guint count = 0;
    for (guint i = 0; i < moves->len && count < MOST_MOVES; i++) {
        const struct move *move = &g_array_index(moves, struct move, i);
        if (fmax(move->seconds[BEFORE], move->seconds[AFTER]) < least_seconds)
            continue;
        for (int side = BEFORE; side <= AFTER; side++) {
            bool bounded = !isnan(move->most[side]);
            grid_number(
                grid, "%s%s", bounded ? "< " : "",
                text_duration(bounded ? move->most[side] : move->seconds[side], PRECISE).text);
        }
        add_move(grid, move);
        grid_text(grid, move->name);
        count++;
    }
    g_array_unref(moves);
    if (count > 0) {
        fputc('\n', out);
        grid_write(grid, GRID_PLAIN, out);
    }
}

static void write_caveats(const struct summary *const steps[2], FILE *out)
{
    const struct summary *a = steps[BEFORE];
    const struct summary *b = steps[AFTER];
    if (a->energy_simulated || b->energy_simulated)
        fputs("  Energy and power are simulated.\n", out);
    if (a->energy_estimated || b->energy_estimated)
        fputs("  Energy is an estimated share of nodes that other steps also used.\n", out);
    if (a->energy_source && b->energy_source && strcmp(a->energy_source, b->energy_source) != 0)
        fputs("  Energy is from different kinds of sensor, which may not cover the same parts.\n",
              out);
    if (g_strcmp0(a->calls_left_out, b->calls_left_out) != 0)
        fputs("  The two left different calls unmeasured.\n", out);
}

// " 40% less time", of one amount against the other.
static void add_margin(GString *text, double own, double other, const char *less, const char *noun)
{
    if (own >= 2 * other)
        g_string_append_printf(text, " %.1f times the %s", own / other, noun);
    else if (fabs(own - other) <= COMPARISON_NOISE * fmax(own, other))
        g_string_append_printf(text, " about the same %s", noun);
    else
        g_string_append_printf(text, " %.0f%% %s %s", fmin(100 * fabs(own / other - 1), 99),
                               own < other ? less : "more", noun);
}

static void write_ranking(const struct summary *const steps[2], FILE *out)
{
    struct ranking ranking = compare_steps(steps);
    int side = ranking.better == NEITHER ? ranking.faster : ranking.better;
    g_autoptr(GString) text = g_string_new("If both did the same work, ");
    if (ranking.unfinished != NEITHER) {
        g_string_printf(text, "%c did not run to its end, so neither is called better.",
                        'A' + ranking.unfinished);
    } else if (side == NEITHER) {
        g_string_append(text, "neither is clearly better.");
    } else {
        const struct summary *own = steps[side];
        const struct summary *other = steps[!side];
        g_string_append_printf(text, "%c is %s: it took", 'A' + side,
                               ranking.better == NEITHER ? "faster but costs more" : "better");
        add_margin(text, own->elapsed_seconds, other->elapsed_seconds, "less", "time");
        if (summary_node_hours(own) > 0 && summary_node_hours(other) > 0)
            add_margin(g_string_append(text, " and"), summary_node_hours(own),
                       summary_node_hours(other), "fewer", "node-hours");
        g_string_append_c(text, '.');
    }
    fputc('\n', out);
    paragraph_wrap(out, " ", text->str);
}

void comparison_write_text(const struct summary *const steps[2], FILE *out)
{
    for (int side = BEFORE; side <= AFTER; side++) {
        g_auto(Verdict) verdict = verdict_of(steps[side]);
        g_autofree char *title = text_plain(verdict.title);
        g_autofree char *headline = text_plain(verdict.headline);
        fprintf(out, "%c  %s\n   %s\n", 'A' + side, title, headline);
    }

    write_ranking(steps, out);

    g_autoptr(Grid) grid = start_table("Figure");
    for (const struct figure *figure = figures; figure < figures + G_N_ELEMENTS(figures);
         figure++) {
        double before = value_of(figure, steps[BEFORE]);
        double after = value_of(figure, steps[AFTER]);
        grid_take_number(grid, amount(before, figure->quantity));
        grid_take_number(grid, amount(after, figure->quantity));
        add_change(grid, before, after, figure->quantity);
        grid_text(grid, figure->label);
    }
    fputc('\n', out);
    grid_write(grid, GRID_PLAIN, out);
    write_caveats(steps, out);

    double least = LEAST_MOVE * fmax(steps[BEFORE]->elapsed_seconds, steps[AFTER]->elapsed_seconds);
    write_moves("Lost time: the places that moved most", compare_places(steps), least, out);
    write_moves("Calls and kernels, mean of a rank", compare_calls(steps), least, out);
}

// Frees the moves.
static json_object *moves_to_json(GArray *moves)
{
    json_object *list = json_object_new_array();
    EACH(const struct move, move, moves) {
        json_object *item = json_object_new_object();
        json_object_object_add(item, "name", json_text(move->name));
        json_object_object_add(item, "before_seconds", json_number(move->seconds[BEFORE]));
        json_object_object_add(item, "after_seconds", json_number(move->seconds[AFTER]));
        json_object_object_add(item, "change_seconds",
                               json_number(move->seconds[AFTER] - move->seconds[BEFORE]));
        json_object_array_add(list, item);
    }
    g_array_unref(moves);
    return list;
}

void comparison_write_json(const struct summary *const steps[2], FILE *out)
{
    g_autoptr(json_object) root = json_object_new_object();
    json_object *changes = json_object_new_object();
    for (const struct figure *figure = figures; figure < figures + G_N_ELEMENTS(figures); figure++)
        json_object_object_add(
            changes, figure->key,
            json_number(value_of(figure, steps[AFTER]) - value_of(figure, steps[BEFORE])));
    static const char *const sides[] = {[BEFORE] = "before", [AFTER] = "after", [NEITHER] = NULL};
    json_object_object_add(root, "better", json_text(sides[compare_steps(steps).better]));
    json_object_object_add(root, "changes", changes);
    json_object_object_add(root, "places", moves_to_json(compare_places(steps)));
    json_object_object_add(root, "calls", moves_to_json(compare_calls(steps)));
    json_object_object_add(root, "before", summary_to_json(steps[BEFORE]));
    json_object_object_add(root, "after", summary_to_json(steps[AFTER]));
    json_print(out, root);
}
