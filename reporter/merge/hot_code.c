// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/hot_code.h"

#include "reporter/model/place.h"
#include "schema/abi/spots.h"

// With more of the workers to blame, they have nobody to be compared with.
#define MOST_HOLDERS 0.75

// An excess must be this many times what the counts of samples could differ by.
#define LEAST_DEVIATIONS 2

enum { SPOT_BYTES = 256 };

// All sums are of integers, so the order of the pieces cannot change them.
struct total {
    __uint128_t blamed_ms; // each worker's time, times its blame
    struct part_spot spot;
    uint64_t ms;
};

struct hot_code {
    __uint128_t squares; // of each worker's blame
    uint64_t units;
    uint64_t workers;
    uint32_t states; // a bit for each enum sampling_state
    struct keyed totals;
    GStringChunk *strings;
};

struct hot_code *hot_code_new(void)
{
    struct hot_code *hot = g_new0(struct hot_code, 1);
    hot->totals = keyed_open(g_array_new(false, true, sizeof(struct total)));
    hot->strings = g_string_chunk_new(64);
    return hot;
}

void hot_code_free(struct hot_code *hot)
{
    g_array_unref(hot->totals.items);
    keyed_close(&hot->totals);
    g_string_chunk_free(hot->strings);
    g_free(hot);
}

size_t hot_code_add(struct hot_code *hot, const struct piece *piece, const uint64_t *units)
{
    guint known = hot->totals.items->len;
    uint32_t workers = piece_workers(piece);
    hot->states |= 1U << piece->sampling;
    hot->workers += workers;
    for (uint32_t i = 0; i < workers; i++) {
        hot->units += units[i];
        hot->squares += (__uint128_t)units[i] * units[i];
    }
    for (guint column = 0; column < piece->spots->len; column++) {
        const struct part_spot *spot = &g_array_index(piece->spots, struct part_spot, column);
        g_autofree char *key = part_spot_key(spot);
        struct total *total = keyed_item(&hot->totals, key);
        if (!total->spot.place.object || place_is_better_named(&spot->place, &total->spot.place))
            total->spot =
                (struct part_spot){place_copy(&spot->place, hot->strings), spot->function};
        for (uint32_t i = 0; i < workers; i++) {
            uint32_t ms = g_array_index(piece->spot_ms, uint32_t, i * piece->spots->len + column);
            total->ms += ms;
            total->blamed_ms += (__uint128_t)units[i] * ms;
        }
    }
    return (size_t)(hot->totals.items->len - known) * SPOT_BYTES;
}

bool hot_code_was_refused(const struct hot_code *hot)
{
    return hot->states >> SAMPLING_REFUSED & 1;
}

struct function {
    double excess_ms;
    double variance;
    double most_ms; // of one spot's excess
    const struct part_spot *spot;
};

// The holders' time is the mean of the workers' by their blame. The others' is that of the rest.
static void add_spot(struct function *function, const struct total *total,
                     const struct hot_code *hot, double holders)
{
    double others = (double)hot->workers - holders;
    double held_ms = (double)total->blamed_ms / (double)hot->units;
    double other_ms = fmax((double)total->ms - holders * held_ms, 0) / others;
    double excess_ms = round(held_ms - other_ms);
    function->excess_ms += excess_ms;
    function->variance += round(SAMPLE_MS * (held_ms / holders + other_ms / others));
    if (!function->spot || excess_ms > function->most_ms ||
        (excess_ms == function->most_ms &&
         total->spot.place.offset < function->spot->place.offset)) {
        function->most_ms = excess_ms;
        function->spot = &total->spot;
    }
}

static char *function_key(const struct part_spot *spot)
{
    return g_strdup_printf("%x %s %s", spot->function, spot->place.build_id, spot->place.object);
}

void hot_code_report(const struct hot_code *hot, double weight, struct summary *summary,
                     struct keyed *functions)
{
    double holders = (double)hot->units * (double)hot->units / (double)hot->squares;
    if (hot->states != 1U << SAMPLING_ON || !(holders <= MOST_HOLDERS * (double)hot->workers))
        return;
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(struct function));
    struct keyed keyed = keyed_open(all);
    EACH(const struct total, total, hot->totals.items) {
        g_autofree char *key = function_key(&total->spot);
        add_spot(keyed_item(&keyed, key), total, hot, holders);
    }
    keyed_close(&keyed);

    EACH(const struct function, function, all) {
        if (!(function->excess_ms > LEAST_DEVIATIONS * sqrt(function->variance)))
            continue;
        g_autofree char *key = function_key(function->spot);
        struct blamed_place *listed = keyed_item(functions, key);
        if (!listed->name) {
            listed->site = place_describe(summary, &function->spot->place).site;
            hot_function_set_name(summary, listed);
        }
        listed->seconds += weight * function->excess_ms / 1e3;
    }
}
