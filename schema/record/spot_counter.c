// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/spot_counter.h"

#include "schema/base/order.h"
#include "schema/record/rank.h"

enum { MOST_GATHERED = 16 * 1024 };

struct gathered {
    struct part_spot spot;
    uint32_t most_ms; // of one worker
    uint32_t index;
};

struct entry {
    uint32_t worker;
    uint32_t index;
    uint32_t ms;
};

struct spot_counter {
    struct part *part;
    struct keyed spots; // struct gathered
    GArray *entries;
    uint32_t workers;
    uint32_t sampled;
    bool refused;
};

struct spot_counter *spot_counter_new(struct part *part)
{
    struct spot_counter *counter = g_new(struct spot_counter, 1);
    *counter =
        (struct spot_counter){part, keyed_open(g_array_new(false, true, sizeof(struct gathered))),
                              .entries = g_array_new(false, false, sizeof(struct entry))};
    return counter;
}

void spot_counter_add(struct spot_counter *counter, const struct slot *slot,
                      const struct spots *spots)
{
    counter->sampled += spots->state == SAMPLING_ON;
    counter->refused |= spots->state == SAMPLING_REFUSED;
    for (const struct spot *own = spots->all;
         own < spots->all + SPOT_COUNT && own->ms > 0 && counter->spots.items->len < MOST_GATHERED;
         own++) {
        struct part_spot spot = {
            rank_site(slot, own->text, own->offset + UINT64_C(1), counter->part), own->function};
        g_autofree char *key = part_spot_key(&spot);
        struct entry entry = {counter->workers, keyed_index(&counter->spots, key), own->ms};
        struct gathered *all = &g_array_index(counter->spots.items, struct gathered, entry.index);
        if (entry.ms > all->most_ms)
            *all = (struct gathered){spot, entry.ms, entry.index};
        g_array_append_val(counter->entries, entry);
    }
    counter->workers++;
}

static int most_time_first(const void *left, const void *right)
{
    const struct gathered *a = left;
    const struct gathered *b = right;
    return a->most_ms != b->most_ms ? ORDER(b->most_ms, a->most_ms) : ORDER(a->index, b->index);
}

// A spot that is not kept counts with the least of its function's that is, if any.
static uint32_t column_of(const GArray *kept, const struct part_spot *spot)
{
    for (guint i = kept->len; i-- > 0;) {
        const struct part_spot *other = &g_array_index(kept, struct part_spot, i);
        if (other->function == spot->function && other->place.object == spot->place.object)
            return i;
    }
    return kept->len;
}

static void keep_spots(const struct spot_counter *counter, struct piece *piece)
{
    GArray *all = counter->spots.items;
    uint32_t *columns = g_new(uint32_t, all->len);
    g_array_sort(all, most_time_first);
    EACH(const struct gathered, next, all)
        columns[next->index] = piece->spots->len < PIECE_MOST_SPOTS
                                   ? g_array_append_val(piece->spots, next->spot)->len - 1
                                   : column_of(piece->spots, &next->spot);
    g_array_set_size(piece->spot_ms, counter->workers * piece->spots->len);
    EACH(const struct entry, entry, counter->entries)
        if (columns[entry->index] < piece->spots->len)
            g_array_index(piece->spot_ms, uint32_t,
                          entry->worker * piece->spots->len + columns[entry->index]) += entry->ms;
    g_free(columns);
}

void spot_counter_finish(struct spot_counter *counter, struct piece *piece)
{
    piece->sampling = counter->refused                       ? SAMPLING_REFUSED
                      : counter->sampled == counter->workers ? SAMPLING_ON
                                                             : SAMPLING_OFF;
    if (piece->sampling == SAMPLING_ON)
        keep_spots(counter, piece);
    g_array_unref(counter->spots.items);
    keyed_close(&counter->spots);
    g_array_unref(counter->entries);
    g_free(counter);
}
