// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/census.h"

struct tally {
    struct moment moment;
    uint64_t priorities[MOMENT_MOST_NAMED];
};

struct census {
    struct part *part;
    struct piece *piece;
    unsigned wanted_reach;
    GHashTable *place_numbers;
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
        .place_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .moment_count = moment_count,
        .tallies = g_new0(struct tally, moment_count),
    };
    return census;
}

static uint32_t place_number(struct census *census, const struct slot *slot, unsigned state)
{
    GArray *places = census->piece->places;
    struct part_place place;
    if (places->len == PIECE_MOST_PLACES || !rank_place(slot, state, census->part, &place))
        return 0;

    g_autofree char *key = part_place_key(&place);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(census->place_numbers, key));
    if (number == 0) {
        number = g_array_append_val(places, place)->len;
        g_hash_table_insert(census->place_numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    }
    return number;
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

void census_add(struct census *census, const struct slot *slot)
{
    const struct piece *piece = census->piece;
    uint32_t places[STATE_LAST_STRETCH + 1] = {0}; // 1 + the number of each place met so far
    uint32_t rank = piece->ranks->len - 1;

    for (size_t i = 0; i < census->moment_count; i++) {
        int64_t cell = piece->first_cell + (int64_t)i;
        uint16_t mark = marks_at(&slot->marks, cell);
        unsigned state = mark_state(mark);
        unsigned reach = mark_reach(mark);
        if (state == STATE_WAITING)
            continue;
        struct tally *tally = &census->tallies[i];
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

void census_finish(struct census *census)
{
    struct piece *piece = census->piece;
    struct codec writer = {.output = piece->moments};
    for (size_t i = 0; i < census->moment_count; i++) {
        struct moment *moment = &census->tallies[i].moment;
        // With most of the whole run at work on this node, the moment cannot be lost.
        if (2 * moment_workers_from(moment, 0) > piece->world_size)
            moment->named_count = 0;
        moment_code(&writer, moment, piece->ranks->len, piece->places->len);
    }
    g_hash_table_unref(census->place_numbers);
    g_free(census->tallies);
    g_free(census);
}
