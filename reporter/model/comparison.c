// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/comparison.h"

#include <math.h>

#include "schema/base/order.h"

// A change to a program moves its call sites, so items are paired by ever looser keys.
enum { KEY_COUNT = 3 };

struct item {
    const char *name;
    double seconds;
    char *keys[KEY_COUNT]; // NULL where it has none
    bool paired;
};

struct side {
    GArray *items;
    double unlisted; // the most that an item not listed can have: 0 if all are, NaN if none is
};

static void clear_item(void *item)
{
    for (int i = 0; i < KEY_COUNT; i++)
        g_free(((struct item *)item)->keys[i]);
}

static struct side side_new(void)
{
    struct side side = {.items = g_array_new(false, false, sizeof(struct item))};
    g_array_set_clear_func(side.items, clear_item);
    return side;
}

// The one unpaired item with this key, or NULL.
static struct item *sole_item(const GArray *items, int level, const char *key)
{
    struct item *found = NULL;
    for (guint i = 0; key && i < items->len; i++) {
        struct item *item = &g_array_index(items, struct item, i);
        if (item->paired || g_strcmp0(item->keys[level], key) != 0)
            continue;
        if (found)
            return NULL;
        found = item;
    }
    return found;
}

static double least_change(const struct move *move)
{
    double change = fabs(move->seconds[AFTER] - move->seconds[BEFORE]);
    if (!isnan(change))
        return change;
    int known = isnan(move->seconds[BEFORE]) ? AFTER : BEFORE;
    return fmax(move->seconds[known] - move->most[!known], 0);
}

static int most_moved_first(const void *left, const void *right)
{
    double a = least_change(left);
    double b = least_change(right);
    return ORDER(b, a);
}

// Frees the sides.
static void pair(struct side sides[2], GArray *moves)
{
    for (int level = 0; level < KEY_COUNT; level++) {
        for (guint i = 0; i < sides[AFTER].items->len; i++) {
            struct item *after = &g_array_index(sides[AFTER].items, struct item, i);
            struct item *before = sole_item(sides[BEFORE].items, level, after->keys[level]);
            if (!before || sole_item(sides[AFTER].items, level, after->keys[level]) != after)
                continue;
            struct move move = {after->name, {before->seconds, after->seconds}, {NAN, NAN}};
            g_array_append_val(moves, move);
            before->paired = after->paired = true;
        }
    }
    for (int side = BEFORE; side <= AFTER; side++) {
        EACH(const struct item, item, sides[side].items) {
            struct move move = {item->name, {NAN, NAN}, {NAN, NAN}};
            move.seconds[side] = item->seconds;
            (sides[!side].unlisted == 0 ? move.seconds : move.most)[!side] = sides[!side].unlisted;
            if (!item->paired)
                g_array_append_val(moves, move);
        }
        g_array_unref(sides[side].items);
    }
    g_array_sort(moves, most_moved_first);
}

static struct item place_item(const struct blamed_place *place)
{
    const char *name = place->name ? place->name : "";
    struct item item = {name, place->seconds, .keys = {g_strdup(name)}};
    if (!place->site.object || !place->label)
        return item;
    g_autofree char *object = g_path_get_basename(place->site.object);
    if (place->site.function)
        item.keys[1] = g_strjoin(" ", place->label, place->site.function, NULL);
    item.keys[2] = g_strjoin(" ", place->label, object, NULL);
    return item;
}

// Sites that are known to be in different functions are different places.
static bool has_unnamed_site(const struct summary *summary)
{
    EACH(const struct blamed_place, place, summary->places)
        if (place->site.object && !place->site.function)
            return true;
    return false;
}

GArray *compare_places(const struct summary *const steps[2])
{
    struct side sides[2] = {side_new(), side_new()};
    bool loosely = has_unnamed_site(steps[BEFORE]) || has_unnamed_site(steps[AFTER]);
    for (int side = BEFORE; side <= AFTER; side++) {
        const GArray *places = steps[side]->places;
        sides[side].unlisted = places->len > 0 ? 0 : steps[side]->lost_seconds;
        for (guint i = 0; i < places->len; i++) {
            struct item item = place_item(&g_array_index(places, struct blamed_place, i));
            if (!loosely)
                g_clear_pointer(&item.keys[KEY_COUNT - 1], g_free);
            g_array_append_val(sides[side].items, item);
            if (i + 1 >= SUMMARY_MOST_LISTED)
                sides[side].unlisted = item.seconds;
        }
    }
    GArray *moves = g_array_new(false, false, sizeof(struct move));
    pair(sides, moves);
    return moves;
}

GArray *compare_calls(const struct summary *const steps[2])
{
    static const size_t lists[] = {offsetof(struct summary, calls),
                                   offsetof(struct summary, kernels),
                                   offsetof(struct summary, regions)};
    GArray *moves = g_array_new(false, false, sizeof(struct move));
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        struct side sides[2] = {side_new(), side_new()};
        for (int side = BEFORE; side <= AFTER; side++) {
            const GArray *calls = G_STRUCT_MEMBER(GArray *, steps[side], lists[list]);
            sides[side].unlisted = calls->len > 0 && !steps[side]->calls_left_out ? 0 : NAN;
            for (guint i = 0; i < calls->len; i++) {
                const struct call_total *call = &g_array_index(calls, struct call_total, i);
                const char *name = call->name ? call->name : "";
                struct item item = {name, call->seconds / steps[side]->ranks,
                                    .keys = {g_strdup(name)}};
                g_array_append_val(sides[side].items, item);
                if (i + 1 >= SUMMARY_MOST_LISTED && !isnan(sides[side].unlisted))
                    sides[side].unlisted = item.seconds;
            }
        }
        pair(sides, moves);
    }
    return moves;
}

static bool ran_to_end(const struct summary *step)
{
    return !(step->unfinished_ranks > 0) && !(step->deadlock_seconds > 0) &&
           (!step->state || strcmp(step->state, "COMPLETED") == 0);
}

static int clearly_less(double before, double after)
{
    if (!(before > 0 && after > 0) ||
        fabs(after - before) <= COMPARISON_NOISE * fmax(before, after))
        return NEITHER;
    return after < before ? AFTER : BEFORE;
}

struct ranking compare_steps(const struct summary *const steps[2])
{
    for (int side = BEFORE; side <= AFTER; side++)
        if (!ran_to_end(steps[side]))
            return (struct ranking){side, NEITHER, NEITHER};
    int faster = clearly_less(steps[BEFORE]->elapsed_seconds, steps[AFTER]->elapsed_seconds);
    int cheaper = clearly_less(summary_node_hours(steps[BEFORE]), summary_node_hours(steps[AFTER]));
    int better = faster == NEITHER ? cheaper : faster;
    return (struct ranking){NEITHER, faster,
                            cheaper == NEITHER || cheaper == better ? better : NEITHER};
}
