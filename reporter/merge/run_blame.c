// SPDX-License-Identifier: GPL-2.0-or-later
// The blame of a run's ranks and places.
#include "reporter/merge/run_private.h"
#include "schema/base/order.h"

enum { MOST_CULPRITS = 32 };

static int worst_rank_first(const void *left, const void *right)
{
    const struct rank_blame *a = left;
    const struct rank_blame *b = right;
    if (a->units != b->units)
        return a->units > b->units ? -1 : 1;
    return ORDER(a->rank, b->rank);
}

static void blame_place(struct run *run, const struct part_place *place, uint64_t units)
{
    g_autofree char *key = part_place_key(place);
    struct place_blame *blame = g_hash_table_lookup(run->places, key);
    if (!blame) {
        blame = g_new0(struct place_blame, 1);
        blame->place =
            (struct part_place){place->kind, keep(run, place->name), keep(run, place->object),
                                place->offset, keep(run, place->build_id)};
        run->bytes += NAME_BYTES + 2 * strlen(key);
        g_hash_table_insert(run->places, g_steal_pointer(&key), blame);
    }
    blame->units += units;
}

static void keep_worst_ranks(struct run *run)
{
    g_array_sort(run->culprits, worst_rank_first);
    g_array_set_size(run->culprits, MIN(run->culprits->len, MOST_CULPRITS));
}

struct piece_blame {
    uint64_t *rank_units;
    uint64_t *place_units;
    uint64_t units;
};

static void add_blame(void *context, size_t instant, const struct worker *holder, uint64_t units)
{
    (void)instant;
    struct piece_blame *blame = context;
    blame->rank_units[holder->rank] += units;
    blame->place_units[holder->place] += units;
    blame->units += units;
}

static uint64_t units_of(const struct run *run, double seconds)
{
    double units = seconds / run_instant_seconds(run) * (double)UNITS;
    return seconds > 0 ? (uint64_t)MIN(units, 0x1p62) : 0;
}

// Its waits for a CPU are taken to be spread evenly over its work and its waiting.
static void blame_rank(struct run *run, const struct part *part, const struct part_rank *rank,
                       uint64_t units)
{
    struct rank_blame blame = {rank->rank, keep(run, part->node), units};
    g_array_append_val(run->culprits, blame);
    run->blame_squares += (__uint128_t)units * units;

    double share = queued_share(part, rank);
    double working_seconds = (double)(part_rank_running_ns(rank) - rank->waiting_ns) / 1e9;
    run->cpu_waits_unknown |= share < 0;
    run->cpu_wait_units += MIN(units, units_of(run, share * working_seconds));
}

uint64_t run_blame(struct run *run, const struct part *part, const struct piece *piece)
{
    uint64_t *units = g_new0(uint64_t, piece->ranks->len + piece->places->len + 1);
    struct piece_blame sums = {.rank_units = units, .place_units = units + piece->ranks->len};
    run_visit_holders(run, piece, (struct holder_visitor){add_blame, &sums});

    for (guint i = 0; i < piece->ranks->len; i++)
        if (sums.rank_units[i] > 0)
            blame_rank(run, part, &g_array_index(piece->ranks, struct part_rank, i),
                       sums.rank_units[i]);
    keep_worst_ranks(run);

    for (guint i = 0; i < piece->places->len; i++)
        if (sums.place_units[i + 1] > 0)
            blame_place(run, &g_array_index(piece->places, struct part_place, i),
                        sums.place_units[i + 1]);
    g_free(units);
    return sums.units;
}

void run_know_split(struct run *run, const struct run_split *split)
{
    run->known = true;
    run->known_split = *split;
    run->blame_squares = 0;
    g_array_set_size(run->culprits, 0);
    g_hash_table_remove_all(run->places);
}

void run_know_rank(struct run *run, uint32_t rank, double seconds)
{
    struct rank_blame blame = {rank, "", units_of(run, seconds)};
    if (blame.units > 0)
        g_array_append_val(run->culprits, blame);
    run->blame_squares += (__uint128_t)blame.units * blame.units;
    keep_worst_ranks(run);
}

void run_know_place(struct run *run, const struct part_place *place, double seconds)
{
    if (units_of(run, seconds) > 0)
        blame_place(run, place, units_of(run, seconds));
}

double run_blame_turnover(const struct run *run)
{
    double lost = 0;
    double holders = 0;
    for (size_t i = 0; i < run->instant_count; i++) {
        bool held = run_class_at(run, i) == MOMENT_LOST && run->tallies[i].holders > 0;
        lost += held;
        holders += held ? run->tallies[i].holders : 0;
    }
    double units = lost * (double)UNITS;
    return units * units / (double)run->blame_squares / (holders / lost);
}

double run_blame_seconds(const struct run *run, uint64_t units)
{
    return (double)units / (double)UNITS * run_instant_seconds(run);
}
