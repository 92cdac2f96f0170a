// SPDX-License-Identifier: GPL-2.0-or-later
// The blame of a run's ranks and places.
#include <math.h>

#include "reporter/merge/run_private.h"
#include "schema/base/order.h"

enum { MOST_CULPRITS = 32 };

static int worst_rank_first(const void *left, const void *right)
{
    const struct rank_blame *a = left;
    const struct rank_blame *b = right;
    if (a->units != b->units)
        return a->units > b->units ? -1 : 1;
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->thread, b->thread);
}

// `units` is by role. A place with none may yet have the name that another node's lacks.
static void blame_place(struct run *run, const struct part_place *place, const uint64_t *units)
{
    g_autofree char *key = part_place_key(place);
    struct place_blame *blame = g_hash_table_lookup(run->places, key);
    if (!blame) {
        blame = g_new0(struct place_blame, 1);
        blame->place = place_copy(place, run->strings);
        run->bytes += NAME_BYTES + 2 * strlen(key);
        g_hash_table_insert(run->places, g_steal_pointer(&key), blame);
    }
    if (place_is_better_named(place, &blame->place))
        blame->place = place_copy(place, run->strings);
    for (int role = 0; role < ROLE_COUNT; role++) {
        blame->role_units[role] += units[role];
        blame->units += units[role];
    }
}

static void keep_worst_ranks(struct run *run)
{
    g_array_sort(run->culprits, worst_rank_first);
    g_array_set_size(run->culprits, MIN(run->culprits->len, MOST_CULPRITS));
}

struct piece_blame {
    const struct piece *piece;
    uint64_t *worker_units;
    uint64_t *thread_units; // the part of those for which its own team waited
    uint64_t *rank_units;   // the rest
    uint64_t (*place_units)[ROLE_COUNT];
};

static void add_blame(void *context, size_t instant, const struct worker *holder, uint64_t units)
{
    (void)instant;
    struct piece_blame *blame = context;
    enum worker_role role = blame->piece->threads->len > 0 ? holder->role : ROLE_RANK;
    blame->worker_units[holder->index] += units;
    if (role == ROLE_RANK)
        blame->rank_units[piece_rank_index(blame->piece, holder->index)] += units;
    else
        blame->thread_units[holder->index] += units;
    blame->place_units[holder->place][role] += units;
}

static uint64_t units_of(const struct run *run, double seconds)
{
    double units = seconds / run_instant_seconds(run) * (double)UNITS;
    return seconds > 0 ? (uint64_t)MIN(units, 0x1p62) : 0;
}

// Its waits for a CPU are taken to be spread evenly over its work and its waiting.
static void blame_rank(struct run *run, const struct part *part, const struct part_rank *rank,
                       uint32_t thread, uint64_t units)
{
    struct rank_blame blame = {rank->rank, thread, keep(run, part->node), units};
    g_array_append_val(run->culprits, blame);
    run->blame_squares += (__uint128_t)units * units;

    double share = queued_share(part, rank);
    double working_seconds = (double)(part_rank_running_ns(rank) - rank->waiting_ns) / 1e9;
    run->cpu_waits_unknown |= share < 0;
    run->cpu_wait_units += MIN(units, units_of(run, share * working_seconds));
}

uint64_t run_blame(struct run *run, const struct part *part, const struct piece *piece)
{
    size_t workers = piece_workers(piece);
    g_autofree uint64_t *units =
        g_new0(uint64_t, 3 * workers + ROLE_COUNT * ((size_t)piece->places->len + 1));
    struct piece_blame sums = {piece, units, units + workers, units + 2 * workers,
                               (uint64_t(*)[ROLE_COUNT])(units + 3 * workers)};
    run_visit_holders(run, piece, (struct holder_visitor){add_blame, &sums});
    run->bytes += hot_code_add(run->hot, piece, sums.worker_units);

    const struct part_rank *ranks = (const struct part_rank *)piece->ranks->data;
    for (guint i = 0; i < piece->ranks->len; i++)
        if (sums.rank_units[i] > 0)
            blame_rank(run, part, &ranks[i], NO_THREAD, sums.rank_units[i]);
    for (guint i = 0; i < piece->threads->len; i++) {
        const struct part_thread *thread = &g_array_index(piece->threads, struct part_thread, i);
        if (sums.thread_units[i] > 0)
            blame_rank(run, part, &ranks[thread->rank], thread->number, sums.thread_units[i]);
    }
    keep_worst_ranks(run);

    uint64_t before = run->role_units[ROLE_RANK];
    for (guint i = 0; i <= piece->places->len; i++) {
        const uint64_t *own = sums.place_units[i];
        const struct part_place *place =
            i > 0 ? &g_array_index(piece->places, struct part_place, i - 1) : NULL;
        for (int role = 0; role < ROLE_COUNT; role++)
            run->role_units[role] += own[role];
        if (place && (own[ROLE_RANK] || own[ROLE_THREAD] || own[ROLE_SERIAL] ||
                      (place->line > 0 && run->piece_count > 1)))
            blame_place(run, place, own);
    }
    return run->role_units[ROLE_RANK] - before;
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
    struct rank_blame blame = {rank, NO_THREAD, "", units_of(run, seconds)};
    if (blame.units > 0)
        g_array_append_val(run->culprits, blame);
    run->blame_squares += (__uint128_t)blame.units * blame.units;
    keep_worst_ranks(run);
}

void run_know_place(struct run *run, const struct part_place *place, double seconds)
{
    if (units_of(run, seconds) > 0)
        blame_place(run, place, (uint64_t[ROLE_COUNT]){[ROLE_RANK] = units_of(run, seconds)});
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
    // The holders of one rank may be any number of its threads.
    return run->pool_threads ? NAN : units * units / (double)run->blame_squares / (holders / lost);
}

double run_blame_seconds(const struct run *run, uint64_t units)
{
    return (double)units / (double)UNITS * run_instant_seconds(run);
}
