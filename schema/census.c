// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/census.h"

enum { BAND_LEAST_MOMENTS_LOG2 = 4 };

struct tally {
    struct moment moment;
    uint64_t priorities[MOMENT_MOST_NAMED];
};

struct census {
    struct part *part;
    struct piece *piece;
    unsigned wanted_reach;
    struct keyed places;
    struct keyed regions;
    struct keyed kernels;
    size_t moment_count;
    struct tally *tallies;
};

struct census *census_new(struct part *part, struct piece *piece, size_t moment_count,
                          unsigned wanted_reach)
{
    struct census *census = g_new(struct census, 1);
    *census = (struct census){
        .part = part,
        .piece = piece,
        .wanted_reach = wanted_reach,
        .places = keyed_open(piece->places),
        .regions = keyed_open(piece->regions),
        .kernels = keyed_open(piece->kernels),
        .moment_count = moment_count,
        .tallies = g_new0(struct tally, moment_count),
    };

    struct activity *activity = &piece->activity;
    int64_t first_ns = piece->first_cell << piece->level;
    int64_t last_ns = (piece->first_cell + (int64_t)moment_count - 1) << piece->level;
    // A band of fewer moments would be mostly chance.
    activity->level = level_fitting(MIN(piece->level + BAND_LEAST_MOMENTS_LOG2, LEVEL_COARSEST),
                                    first_ns, last_ns, PIECE_MOST_BANDS);
    activity->first_band = cell_of(activity->level, first_ns);
    activity->band_count = (uint32_t)(cell_of(activity->level, last_ns) - activity->first_band + 1);
    return census;
}

static uint32_t place_number(struct census *census, const struct slot *slot, unsigned state)
{
    struct part_place place;
    if (census->places.items->len == PIECE_MOST_PLACES ||
        !rank_place(slot, state, census->part, &place))
        return 0;
    return 1 + place_index(&census->places, &place);
}

// Where to name a worker of this priority; MOMENT_MOST_NAMED if the others all come before it.
static uint32_t seat_for(struct tally *tally, uint64_t priority)
{
    if (tally->moment.named_count < MOMENT_MOST_NAMED)
        return tally->moment.named_count++;
    uint32_t lowest = 0;
    for (uint32_t i = 1; i < MOMENT_MOST_NAMED; i++)
        if (tally->priorities[i] < tally->priorities[lowest])
            lowest = i;
    return priority > tally->priorities[lowest] ? lowest : MOMENT_MOST_NAMED;
}

static void add_marks(struct census *census, const struct slot *slot)
{
    const struct piece *piece = census->piece;
    uint32_t places[STATE_LAST_STRETCH + 1] = {0}; // 1 + the number of each place met so far
    uint32_t rank = piece->ranks->len - 1;

    for (size_t i = 0; i < census->moment_count; i++) {
        int64_t cell = piece->first_cell + (int64_t)i;
        uint16_t mark = marks_at(&slot->marks, cell);
        unsigned state = mark_state(mark);
        unsigned reach = mark_reach(mark);
        struct tally *tally = &census->tallies[i];
        tally->moment.paused |= state == STATE_PAUSED;
        if (!mark_works(mark))
            continue;
        tally->moment.workers[reach]++;
        if (reach == 0)
            continue;

        // Among equals the draw is random, so that a sample of holders shares blame without bias.
        uint64_t draw = scramble(scramble((uint64_t)cell) + rank) >> 8;
        uint64_t priority = (uint64_t)MIN(reach, census->wanted_reach) << 56 | draw;
        uint32_t seat = seat_for(tally, priority);
        if (seat == MOMENT_MOST_NAMED)
            continue;
        if (state > STATE_LAST_STRETCH)
            state = STATE_WORKING;
        if (!places[state])
            places[state] = 1 + place_number(census, slot, state);
        tally->priorities[seat] = priority;
        tally->moment.named[seat] = (struct worker){rank, places[state] - 1, reach};
    }
}

static void add_activity(const struct census *census, const struct slot *slot)
{
    const struct piece *piece = census->piece;
    unsigned shift = piece->activity.level - piece->level;
    int64_t end = piece->first_cell + (int64_t)census->moment_count;
    for (int64_t cell = piece->first_cell; cell < end;) {
        int64_t count = MIN(end, ((cell >> shift) + 1) << shift) - cell;
        int64_t working = 0;
        for (int64_t i = 0; i < count; i++)
            working += mark_works(marks_at(&slot->marks, cell++));
        uint8_t share = (uint8_t)((UINT8_MAX * working + count / 2) / MAX(count, 1));
        g_byte_array_append(piece->activity.shares, &share, 1);
    }
}

static void add_region(struct census *census, const struct slot *slot,
                       const struct slot_region *region)
{
    struct keyed *totals = region->kernel ? &census->kernels : &census->regions;
    if (region->timer.count == 0 || totals->items->len == PIECE_MOST_PLACES)
        return;
    size_t size = 0;
    const char *text = rank_text(slot, region->text, &size);
    const char *name = part_string(census->part, text, size);
    struct part_call *total = keyed_item(totals, name);
    total->name = name;
    rank_add_call(total, region->timer.count, rank_timer_ns(slot, region->timer.ticks));
}

void census_add(struct census *census, const struct slot *slot)
{
    GArray *ranks = census->piece->ranks;
    struct part_rank *rank = &g_array_index(ranks, struct part_rank, ranks->len - 1);
    rank->place =
        place_number(census, slot, rank_last_state(slot, rank->end == RANK_ENDED_WAITING));
    add_marks(census, slot);
    add_activity(census, slot);
    for (uint32_t i = 0; i < slot->region_count; i++)
        add_region(census, slot, &slot->regions[i]);
}

void census_finish(struct census *census)
{
    struct piece *piece = census->piece;
    for (size_t i = 0; i < census->moment_count; i++) {
        struct moment *moment = &census->tallies[i].moment;
        // With most of the whole run at work on this node, the moment cannot be lost.
        if (2 * moment_workers_from(moment, 0) > piece->world_size)
            moment->named_count = 0;
        moment_write(piece->moments, moment);
    }
    keyed_close(&census->places);
    keyed_close(&census->regions);
    keyed_close(&census->kernels);
    g_free(census->tallies);
    g_free(census);
}
