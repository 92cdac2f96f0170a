// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/rank_map.h"

#include <math.h>

#include "reporter/merge/suspensions.h"

struct rank_map *rank_map_new(uint32_t rank_count, struct span span, uint32_t most_columns,
                              const struct slicing *slicing)
{
    struct rank_map *map = g_new0(struct rank_map, 1);
    map->rank_count = CLAMP(rank_count, 1, MAP_MOST_RANKS);
    map->ranks_per_row = 1 + (map->rank_count - 1) / MAP_MOST_ROWS;
    map->row_count = 1 + (map->rank_count - 1) / map->ranks_per_row;
    map->level = level_fitting(0, span.from_ns, span.to_ns,
                               MIN(most_columns, MAP_MOST_CELLS / map->row_count));
    map->first_column = cell_of(map->level, span.from_ns);
    map->column_count = (uint32_t)(cell_of(map->level, span.to_ns) - map->first_column + 1);
    map->columns_per_window = 1 + (map->column_count - 1) / MAP_WINDOWS;
    map->cells = g_new0(struct map_cell, (size_t)map->row_count * map->column_count);
    map->nodes = g_new0(const char *, 2 * (size_t)map->row_count);
    map->profiles = g_array_new(false, false, sizeof(struct rank_profile));
    map->lost_ns = g_new0(float, map->column_count);
    map->period_count = MIN(slicing->slices->len, MAP_MOST_PERIODS);
    for (uint32_t i = 0; i < map->period_count; i++)
        map->periods[i].end_ns =
            span.from_ns + (int64_t)g_array_index(slicing->slices, struct named_slice, i).end_ns;
    return map;
}

void rank_map_free(struct rank_map *map)
{
    g_free(map->cells);
    g_free(map->nodes);
    g_free(map->lost_ns);
    g_array_unref(map->profiles);
    g_free(map);
}

static struct span intersect(struct span span, unsigned level, int64_t cell)
{
    return (struct span){MAX(span.from_ns, cell << level), MIN(span.to_ns, (cell + 1) << level)};
}

static struct span on_map(const struct rank_map *map, struct span span)
{
    return (struct span){MAX(span.from_ns, map->first_column << map->level),
                         MIN(span.to_ns, (map->first_column + map->column_count) << map->level)};
}

// Where a band, a column and a period meet within a run.
struct crossing {
    uint32_t band;
    uint32_t column;
    uint32_t window;
    uint32_t period;
    float ns;
    float ns_per_share;
};

static void cross(const struct rank_map *map, GArray *crossings, struct span span, uint32_t band,
                  float weight)
{
    uint32_t period =
        crossings->len ? g_array_index(crossings, struct crossing, crossings->len - 1).period : 0;
    while (span.from_ns < span.to_ns) {
        while (period + 1 < map->period_count && map->periods[period].end_ns <= span.from_ns)
            period++;
        int64_t cell = cell_of(map->level, span.from_ns);
        int64_t to_ns = intersect(span, map->level, cell).to_ns;
        if (period + 1 < map->period_count)
            to_ns = MIN(to_ns, map->periods[period].end_ns);
        uint32_t column = (uint32_t)(cell - map->first_column);
        float ns = (float)(to_ns - span.from_ns);
        struct crossing crossing = {band,   column, column / map->columns_per_window,
                                    period, ns,     weight * ns / UINT8_MAX};
        g_array_append_val(crossings, crossing);
        span.from_ns = to_ns;
    }
}

// What ranks do in a pause is unknown, though their shares of it are 0.
static void drop_paused(const struct rank_map *map, const struct run *run, GArray *crossings)
{
    guint kept = 0;
    for (guint i = 0; i < crossings->len; i++) {
        struct crossing crossing = g_array_index(crossings, struct crossing, i);
        int64_t middle_ns =
            ((map->first_column + crossing.column) << map->level) + (INT64_C(1) << map->level) / 2;
        double instant = (double)(middle_ns - run->ready_ns) / 1e9 / run_instant_seconds(run);
        if (!(instant >= 0 && instant < (double)run->instant_count) ||
            !run->tallies[(size_t)instant].paused)
            g_array_index(crossings, struct crossing, kept++) = crossing;
    }
    g_array_set_size(crossings, kept);
}

static GArray *find_crossings(const struct rank_map *map, const struct run *run,
                              const struct activity *activity)
{
    GArray *crossings = g_array_new(false, false, sizeof(struct crossing));
    struct span rest = on_map(map, (struct span){run->ready_ns, run->ended_ns});
    int64_t last_band = cell_of(activity->level, CODEC_MOST_NS);
    for (uint32_t i = 0; i < activity->band_count && activity->first_band + i <= last_band; i++) {
        int64_t from_ns = (activity->first_band + i) << activity->level;
        int64_t to_ns = from_ns + (INT64_C(1) << activity->level);
        struct span band = {MAX(rest.from_ns, suspensions_cut(run->suspensions, from_ns)),
                            MIN(rest.to_ns, suspensions_cut(run->suspensions, to_ns))};
        cross(map, crossings, band, i, 1);
        rest.from_ns = MAX(rest.from_ns, band.to_ns);
    }
    if (activity->band_count > 0) // ranks that have ended wait
        cross(map, crossings, rest, 0, 0);
    drop_paused(map, run, crossings);
    return crossings;
}

static void add_work(struct map_cell *cell, float alive_ns, float working_ns)
{
    cell->alive_ns += alive_ns;
    cell->working_ns += working_ns;
}

static double share_of(const struct map_cell *cell)
{
    return cell->alive_ns > 0 ? cell->working_ns / cell->alive_ns : 0;
}

static void add_rank(struct rank_map *map, const GArray *crossings, const uint8_t *shares,
                     struct rank_profile *profile)
{
    struct map_cell *row =
        map->cells + (size_t)(profile->rank / map->ranks_per_row) * map->column_count;
    struct map_cell windows[MAP_WINDOWS] = {0};
    struct map_cell periods[MAP_MOST_PERIODS] = {0};
    EACH(const struct crossing, crossing, crossings) {
        float ns = (float)shares[crossing->band] * crossing->ns_per_share;
        add_work(&row[crossing->column], crossing->ns, ns);
        add_work(&windows[crossing->window], crossing->ns, ns);
        add_work(&periods[crossing->period], crossing->ns, ns);
    }
    for (int i = 0; i < MAP_WINDOWS; i++)
        profile->shares[i] = (uint8_t)lround(share_of(&windows[i]) * UINT8_MAX);
    for (uint32_t i = 0; i < map->period_count; i++) {
        map->periods[i].alive_ns += periods[i].alive_ns;
        map->periods[i].working_ns += periods[i].working_ns;
        map->periods[i].busiest = MAX(map->periods[i].busiest, share_of(&periods[i]));
    }
}

void rank_map_add_piece(struct rank_map *map, const struct run *run, const struct piece *piece,
                        const char *node, bool with_profiles)
{
    const struct activity *activity = &piece->activity;
    g_autoptr(GArray) crossings = find_crossings(map, run, activity);
    map->filled |= crossings->len > 0;
    for (guint i = 0; i < piece->ranks->len; i++) {
        const struct part_rank *rank = &g_array_index(piece->ranks, struct part_rank, i);
        if (rank->rank >= map->rank_count)
            break;
        double running_ns = (double)part_rank_running_ns(rank);
        struct rank_profile profile = {.rank = rank->rank, .node = node};
        profile.working = (running_ns - (double)rank->waiting_ns) / MAX(running_ns, 1);
        if (crossings->len > 0)
            add_rank(map, crossings, activity->shares->data + (size_t)i * activity->band_count,
                     &profile);
        else
            memset(profile.shares, (int)lround(profile.working * UINT8_MAX), MAP_WINDOWS);
        if (with_profiles)
            g_array_append_val(map->profiles, profile);

        const char **nodes = map->nodes + 2 * (size_t)(rank->rank / map->ranks_per_row);
        if (rank->rank % map->ranks_per_row == 0)
            nodes[0] = node;
        if ((rank->rank + 1) % map->ranks_per_row == 0 || rank->rank + 1 == map->rank_count)
            nodes[1] = node;
    }
}

void rank_map_add_holding(struct rank_map *map, struct map_holder *holder, struct span span,
                          double share, double ranks)
{
    if (holder->rank >= map->rank_count)
        return;
    struct map_cell *row =
        map->cells + (size_t)(holder->rank / map->ranks_per_row) * map->column_count;
    for (span = on_map(map, span); span.from_ns < span.to_ns;) {
        int64_t column = cell_of(map->level, span.from_ns) - map->first_column;
        int64_t ns = intersect(span, map->level, map->first_column + column).to_ns - span.from_ns;
        holder->ns = (column == holder->column ? holder->ns : 0) + ranks * (double)ns;
        holder->column = column;
        row[column].holding_ns = MAX(row[column].holding_ns, (float)holder->ns);
        map->lost_ns[column] += (float)(share * (double)ns);
        span.from_ns += ns;
    }
}
