// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/merge/run.h"

#include "reporter/analysis/merge/suspensions.h"
#include "schema/marks.h"
#include "schema/order.h"

// The blame for one lost instant.
#define UNITS (UINT64_C(1) << 32)

// A healthy run may be killed in a call, and found dead only a while later.
#define LEAST_DEADLOCK_NS NS_PER_SECOND

enum { MOST_CULPRITS = 32, LEAST_INSTANTS = 32 };

// What is held in memory for a run, for each of its pieces, and for a name beyond its text.
enum { RUN_BYTES = 4096, PIECE_BYTES = 32, NAME_BYTES = 128 };

struct run *run_new(void)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){
        .bytes = RUN_BYTES,
        .begun_ns = INT64_MAX,
        .first_ended_ns = INT64_MAX,
        .lowest_rank = UINT32_MAX,
        .culprits = g_array_new(false, false, sizeof(struct rank_blame)),
        .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .strings = g_string_chunk_new(512),
    };
    for (int kind = 0; kind < EVENT_FENCE; kind++)
        run->calls[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return run;
}

void run_free(void *data)
{
    struct run *run = data;
    for (int kind = 0; kind < EVENT_FENCE; kind++)
        g_hash_table_unref(run->calls[kind]);
    g_array_unref(run->culprits);
    g_hash_table_unref(run->places);
    g_free(run->tallies);
    g_clear_pointer(&run->cells, g_array_unref);
    g_clear_pointer(&run->suspensions, g_array_unref);
    g_string_chunk_free(run->strings);
    g_free(run);
}

static const char *keep(struct run *run, const char *text)
{
    return g_string_chunk_insert_const(run->strings, text);
}

// A rank that was killed could not say, so its node's mean stands in. -1 if that is unknown too.
static double queued_share(const struct part *part, const struct part_rank *rank)
{
    const struct crowding *crowding = &part->readings.crowding;
    if (rank->queued_ns > 0)
        return MIN((double)rank->queued_ns / (double)MAX(part_rank_running_ns(rank), 1), 1);
    return crowding->allowed_cpus > 0 ? MIN(crowding->queued_percent / 100.0, 1) : -1;
}

static void outline_rank(struct run *run, const struct part *part, const struct part_rank *rank)
{
    int64_t running_ns = part_rank_running_ns(rank);
    bool waited = rank->end == RANK_ENDED_WAITING && rank->since_ns > 0;
    run->ranks_seen++;
    run->rank_checksum += scramble(rank->rank + UINT64_C(1));
    run->unfinished_ranks += rank->end != RANK_FINISHED;
    run->begun_ns = MIN(run->begun_ns, rank->begun_ns);
    run->last_begun_ns = MAX(run->last_begun_ns, rank->begun_ns);
    run->ready_ns = MAX(run->ready_ns, rank->ready_ns);
    run->first_ended_ns = MIN(run->first_ended_ns, rank->ended_ns);
    run->ended_ns = MAX(run->ended_ns, rank->ended_ns);
    run->last_moved_ns = MAX(run->last_moved_ns, waited ? rank->since_ns : rank->ended_ns);
    run->longest_rank_ns = MAX(run->longest_rank_ns, running_ns);
    run->most_useful_ns = MAX(run->most_useful_ns, running_ns - rank->waiting_ns);
    run->useful_ns += (uint64_t)(running_ns - rank->waiting_ns);
    run->io_ns += (uint64_t)rank->io_ns;
    run->running_ns += (uint64_t)running_ns;
    run->queued_ns += (uint64_t)(MAX(queued_share(part, rank), 0) * (double)running_ns);
}

static void outline_calls(struct run *run, GHashTable *totals, const GArray *calls)
{
    for (guint i = 0; i < calls->len; i++) {
        const struct part_call *call = &g_array_index(calls, struct part_call, i);
        struct run_call *total = g_hash_table_lookup(totals, call->name);
        if (!total) {
            total = g_new0(struct run_call, 1);
            total->name = keep(run, call->name);
            run->bytes += NAME_BYTES + strlen(call->name);
            g_hash_table_insert(totals, (char *)total->name, total);
        }
        total->count += call->count;
        total->ns += (uint64_t)call->ns;
    }
}

void run_outline(struct run *run, const struct part *part, const struct piece *piece)
{
    const struct part_rank *ranks = (const struct part_rank *)piece->ranks->data;
    for (guint i = 0; i < piece->ranks->len; i++)
        outline_rank(run, part, &ranks[i]);
    outline_calls(run, run->calls[EVENT_MPI], piece->calls);
    outline_calls(run, run->calls[EVENT_KERNEL], piece->kernels);
    outline_calls(run, run->calls[EVENT_REGION], piece->regions);
    run->left_out |= piece->left_out;

    if (ranks[0].rank < run->lowest_rank) {
        run->lowest_rank = ranks[0].rank;
        run->executable = keep(run, piece->executable);
    }
    run->piece_count++;
    run->bytes += PIECE_BYTES;
    run->world_size = MAX(run->world_size, piece->world_size);
    run->level = MAX(run->level, piece->level);
    int64_t *errors = run->clock_errors_ns;
    errors[1] = MAX(errors[1], MIN(errors[0], part->clock_error_ns));
    errors[0] = MAX(errors[0], part->clock_error_ns);
}

static bool has_each_rank_once(const struct run *run)
{
    if (run->piece_count == 1) // its ranks are in order, and may be a subset of a larger world
        return true;
    uint64_t checksum = 0;
    for (uint64_t rank = 0; rank < run->world_size; rank++)
        checksum += scramble(rank + 1);
    return run->ranks_seen == run->world_size && checksum == run->rank_checksum;
}

static int64_t cell_at(const struct run *run, size_t instant)
{
    return run->cells ? g_array_index(run->cells, int64_t, instant)
                      : run->first_cell + (int64_t)instant;
}

static void drop_suspended_instants(struct run *run)
{
    run->cells = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < run->instant_count; i++) {
        int64_t cell = run->first_cell + (int64_t)i;
        if (!suspensions_hold(run->suspensions, instant_of(run->level, cell)))
            g_array_append_val(run->cells, cell);
    }
    run->too_few_instants = run->cells->len < MIN(LEAST_INSTANTS, run->instant_count / 2);
    run->instant_count = run->cells->len;
}

static void mark_deadlock(struct run *run)
{
    if (suspensions_cut(run->suspensions, run->ended_ns) -
            suspensions_cut(run->suspensions, run->last_moved_ns) <
        LEAST_DEADLOCK_NS)
        return;
    int64_t first = cell_from(run->level, run->last_moved_ns);
    for (size_t i = run->instant_count; i-- > 0 && cell_at(run, i) >= first;)
        run->tallies[i].deadlocked = true;
}

static void choose_instants(struct run *run, int64_t most_instants)
{
    run->level = level_fitting(run->level, run->ready_ns, run->ended_ns, most_instants);
    run->first_cell = cell_from(run->level, run->ready_ns);
    run->instant_count = (size_t)(cell_from(run->level, run->ended_ns) - run->first_cell);
    if (run->suspensions->len > 0)
        drop_suspended_instants(run);
    run->tallies = g_new0(struct instant_tally, run->instant_count);
    mark_deadlock(run);
}

void run_settle(struct run *run, int64_t most_instants, GArray *suspensions)
{
    int64_t difference_ns =
        run->piece_count > 1 ? run->clock_errors_ns[0] + run->clock_errors_ns[1] : 0;
    run->reach = reach_covering(difference_ns);

    if (run->ranks_seen < run->world_size)
        run->verdict = RUN_RANKS_MISSING;
    else if (!has_each_rank_once(run))
        run->verdict = RUN_RANKS_CLASH;
    // The ranks of one run are all alive at some moment; these clocks say otherwise.
    else if (run->reach == REACH_COUNT || run->last_begun_ns - run->first_ended_ns > difference_ns)
        run->verdict = RUN_CLOCKS_APART;

    run->suspensions = g_array_ref(suspensions);
    if (run->verdict == RUN_WHOLE)
        choose_instants(run, most_instants);
    run->begun_ns = suspensions_cut(suspensions, run->begun_ns);
    run->ready_ns = suspensions_cut(suspensions, run->ready_ns);
    run->ended_ns = suspensions_cut(suspensions, run->ended_ns);
}

// Reads a piece's moments at the run's instants, in order.
struct cursor {
    const struct run *run;
    const struct piece *piece;
    struct codec reader;
    int64_t next_cell;
    struct moment moment;
    uint32_t workers; // in that moment
};

static struct cursor cursor_at_start(const struct run *run, const struct piece *piece)
{
    return (struct cursor){run, piece, codec_reader(piece->moments->data, piece->moments->len),
                           .next_cell = piece->first_cell};
}

// NULL where the piece has no moment: its ranks have finished.
static const struct moment *cursor_seek(struct cursor *cursor, size_t instant)
{
    const struct piece *piece = cursor->piece;
    int64_t cell = cell_descend(cursor->run->level, cell_at(cursor->run, instant), piece->level);
    for (; cursor->next_cell <= cell; cursor->next_cell++) {
        if (cursor->reader.input == cursor->reader.input_end)
            return NULL;
        cursor->workers =
            moment_read(&cursor->reader, &cursor->moment, piece->ranks->len, piece->places->len);
    }
    return cell >= piece->first_cell ? &cursor->moment : NULL;
}

void run_count(struct run *run, const struct piece *piece)
{
    struct cursor cursor = cursor_at_start(run, piece);
    for (size_t i = 0; i < run->instant_count; i++) {
        const struct moment *moment = cursor_seek(&cursor, i);
        if (!moment)
            continue;
        run->tallies[i].workers += cursor.workers;
        run->tallies[i].holders += cursor.workers;
        for (unsigned reach = 0; reach < run->reach; reach++)
            run->tallies[i].holders -= moment->workers[reach];
        run->tallies[i].paused |= moment->paused;
    }
}

enum moment_class moment_class_of(struct instant_tally tally, uint32_t world_size)
{
    if (tally.paused)
        return MOMENT_PAUSED;
    if (tally.workers == 0)
        return tally.deadlocked ? MOMENT_LOST : MOMENT_COMMUNICATION;
    if (2 * tally.workers > world_size)
        return MOMENT_PRODUCTIVE;
    return tally.holders > 0 ? MOMENT_LOST : MOMENT_UNRESOLVED;
}

enum moment_class run_class_at(const struct run *run, size_t instant)
{
    return moment_class_of(run->tallies[instant], run->world_size);
}

// The named holders stand for all of this piece's holders.
static void visit_moment(const struct run *run, size_t instant, const struct moment *moment,
                         struct holder_visitor visitor)
{
    uint32_t named = 0;
    for (uint32_t i = 0; i < moment->named_count; i++)
        named += moment->named[i].reach >= run->reach;
    if (named == 0)
        return;

    uint64_t units =
        UNITS * moment_workers_from(moment, run->reach) / run->tallies[instant].holders / named;
    for (uint32_t i = 0; i < moment->named_count; i++)
        if (moment->named[i].reach >= run->reach)
            visitor.visit(visitor.context, instant, &moment->named[i], units);
}

void run_visit_holders(const struct run *run, const struct piece *piece,
                       struct holder_visitor visitor)
{
    struct cursor cursor = cursor_at_start(run, piece);
    for (size_t i = 0; i < run->instant_count; i++) {
        const struct moment *moment =
            run_class_at(run, i) == MOMENT_LOST ? cursor_seek(&cursor, i) : NULL;
        if (moment)
            visit_moment(run, i, moment, visitor);
    }
}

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

double run_weight(const struct run *run)
{
    return run->world_size / (double)run->ranks_beside;
}

double run_instant_seconds(const struct run *run)
{
    return (double)(run->ended_ns - run->ready_ns) / 1e9 / (double)MAX(run->instant_count, 1);
}

struct run_split run_split(const struct run *run)
{
    if (run->known)
        return run->known_split;
    uint64_t counts[MOMENT_CLASS_COUNT] = {[MOMENT_UNRESOLVED] = run->instant_count == 0};
    uint64_t waiting = 0;
    uint64_t deadlocked = 0;
    for (size_t i = 0; i < run->instant_count; i++) {
        enum moment_class kind = run_class_at(run, i);
        counts[kind]++;
        if (kind == MOMENT_LOST) {
            waiting += run->world_size - run->tallies[i].workers;
            deadlocked += run->tallies[i].workers == 0;
        }
    }
    double each = run_instant_seconds(run);
    struct run_split split = {.lost_rank_seconds = (double)waiting * each,
                              .deadlock_seconds = (double)deadlocked * each};
    for (int kind = 0; kind < MOMENT_CLASS_COUNT; kind++)
        split.seconds[kind] = (double)counts[kind] * each;
    return split;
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
