// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/mark_counter.h"

enum { BAND_LEAST_MOMENTS_LOG2 = 4 };

struct tally {
    struct moment moment;
    uint64_t priorities[MOMENT_MOST_NAMED];
};

struct mark_counter {
    struct part *part;
    struct piece *piece;
    unsigned wanted_reach;
    struct keyed places;
    struct keyed regions;
    struct keyed kernels;
    size_t moment_count;
    struct tally *tallies;
};

struct mark_counter *mark_counter_new(struct part *part, struct piece *piece, size_t moment_count,
                                      unsigned wanted_reach)
{
    struct mark_counter *counter = g_new(struct mark_counter, 1);
    *counter = (struct mark_counter){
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
    return counter;
}

static uint32_t place_number(struct mark_counter *counter, const struct slot *slot, unsigned state)
{
    struct part_place place;
    if (counter->places.items->len == PIECE_MOST_PLACES ||
        !rank_place(slot, state, counter->part, &place))
        return 0;
    return 1 + place_index(&counter->places, &place);
}

// Where to name a worker of this priority; MOMENT_MOST_NAMED if the others all come before it.
static uint32_t index_to_name(struct tally *tally, uint64_t priority)
{
    if (tally->moment.named_count < MOMENT_MOST_NAMED)
        return tally->moment.named_count++;
    uint32_t lowest = 0;
    for (uint32_t i = 1; i < MOMENT_MOST_NAMED; i++)
        if (tally->priorities[i] < tally->priorities[lowest])
            lowest = i;
    return priority > tally->priorities[lowest] ? lowest : MOMENT_MOST_NAMED;
}

static void add_marks(struct mark_counter *counter, const struct slot *slot)
{
    const struct piece *piece = counter->piece;
    uint32_t places[STATE_LAST_STRETCH + 1] = {0}; // 1 + the number of each place met so far
    uint32_t rank = piece->ranks->len - 1;

    for (size_t i = 0; i < counter->moment_count; i++) {
        int64_t cell = piece->first_cell + (int64_t)i;
        uint16_t mark = marks_at(&slot->marks, cell);
        unsigned state = mark_state(mark);
        unsigned reach = mark_reach(mark);
        struct tally *tally = &counter->tallies[i];
        tally->moment.paused |= state == STATE_PAUSED;
        if (!mark_works(mark))
            continue;
        tally->moment.workers[reach]++;
        if (reach == 0)
            continue;

        // Among equals the draw is random, so that a sample of holders shares blame without bias.
        uint64_t draw = scramble(scramble((uint64_t)cell) + rank) >> 8;
        uint64_t priority = (uint64_t)MIN(reach, counter->wanted_reach) << 56 | draw;
        uint32_t index = index_to_name(tally, priority);
        if (index == MOMENT_MOST_NAMED)
            continue;
        if (state > STATE_LAST_STRETCH)
            state = STATE_WORKING;
        if (!places[state])
            places[state] = 1 + place_number(counter, slot, state);
        tally->priorities[index] = priority;
        tally->moment.named[index] = (struct worker){rank, places[state] - 1, reach};
    }
}

static void add_activity(const struct mark_counter *counter, const struct slot *slot)
{
    const struct piece *piece = counter->piece;
    unsigned shift = piece->activity.level - piece->level;
    int64_t end = piece->first_cell + (int64_t)counter->moment_count;
    for (int64_t cell = piece->first_cell; cell < end;) {
        int64_t count = MIN(end, ((cell >> shift) + 1) << shift) - cell;
        int64_t working = 0;
        for (int64_t i = 0; i < count; i++)
            working += mark_works(marks_at(&slot->marks, cell++));
        uint8_t share = (uint8_t)((UINT8_MAX * working + count / 2) / MAX(count, 1));
        g_byte_array_append(piece->activity.shares, &share, 1);
    }
}

static void add_region(struct mark_counter *counter, const struct slot *slot,
                       const struct slot_region *region)
{
    struct keyed *totals = region->kernel ? &counter->kernels : &counter->regions;
    if (region->timer.count == 0 || totals->items->len == PIECE_MOST_PLACES)
        return;
    size_t size = 0;
    const char *text = rank_text(slot, region->text, &size);
    const char *name = part_string(counter->part, text, size);
    struct part_call *total = keyed_item(totals, name);
    total->name = name;
    rank_add_call(total, region->timer.count, rank_timer_ns(slot, region->timer.ticks));
}

void mark_counter_add(struct mark_counter *counter, const struct slot *slot)
{
    GArray *ranks = counter->piece->ranks;
    struct part_rank *rank = &g_array_index(ranks, struct part_rank, ranks->len - 1);
    rank->place =
        place_number(counter, slot, rank_last_state(slot, rank->end == RANK_ENDED_WAITING));
    add_marks(counter, slot);
    add_activity(counter, slot);
    for (uint32_t i = 0; i < slot->region_count; i++)
        add_region(counter, slot, &slot->regions[i]);
}

void mark_counter_finish(struct mark_counter *counter)
{
    struct piece *piece = counter->piece;
    for (size_t i = 0; i < counter->moment_count; i++) {
        struct moment *moment = &counter->tallies[i].moment;
        // With most of the whole run at work on this node, the moment cannot be lost.
        if (2 * moment_workers_from(moment, 0) > piece->world_size)
            moment->named_count = 0;
        moment_write(piece->moments, moment);
    }
    keyed_close(&counter->places);
    keyed_close(&counter->regions);
    keyed_close(&counter->kernels);
    g_free(counter->tallies);
    g_free(counter);
}
