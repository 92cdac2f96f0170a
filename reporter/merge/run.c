// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/run.h"

#include "reporter/merge/clocks.h"
#include "reporter/merge/run_private.h"
#include "reporter/merge/suspensions.h"
#include "schema/abi/marks.h"

// A healthy run may be killed in a call, and found dead only a while later.
#define LEAST_DEADLOCK_NS NS_PER_SECOND

enum { LEAST_INSTANTS = 32 };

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
        .hot = hot_code_new(),
        .clock_nodes = clocks_nodes_new(),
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
    hot_code_free(run->hot);
    g_array_unref(run->clock_nodes);
    g_clear_pointer(&run->delays, g_array_unref);
    g_free(run->tallies);
    g_clear_pointer(&run->cells, g_array_unref);
    g_clear_pointer(&run->suspensions, g_array_unref);
    g_string_chunk_free(run->strings);
    g_free(run);
}

static void outline_worker(struct run *run, const struct part *part, const struct piece *piece,
                           uint32_t index)
{
    const struct part_rank *rank =
        &g_array_index(piece->ranks, struct part_rank, piece_rank_index(piece, index));
    int64_t running_ns = part_rank_running_ns(rank);
    int64_t useful_ns = running_ns - rank->waiting_ns;
    bool is_first = true;
    if (piece->threads->len > 0) {
        const struct part_thread *thread =
            &g_array_index(piece->threads, struct part_thread, index);
        useful_ns = running_ns / 1000000 * thread->working_ppm;
        run->team_wait_ns += (uint64_t)(running_ns / 1000000 * thread->team_wait_ppm);
        is_first = index == 0 || thread[-1].rank != thread->rank;
    }
    roles_add(&run->roles, rank, is_first);
    run->most_useful_ns = MAX(run->most_useful_ns, useful_ns);
    run->useful_ns += (uint64_t)useful_ns;
    run->starting_ns += (uint64_t)(rank->ready_ns - rank->begun_ns);
    run->running_ns += (uint64_t)running_ns;
    run->queued_ns += (uint64_t)(MAX(queued_share(part, rank), 0) * (double)running_ns);
}

static void outline_rank(struct run *run, const struct part_rank *rank)
{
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
    run->longest_rank_ns = MAX(run->longest_rank_ns, part_rank_running_ns(rank));
    run->io_ns += (uint64_t)rank->io_ns;
}

static void outline_calls(struct run *run, GHashTable *totals, const GArray *calls)
{
    EACH(const struct part_call, call, calls) {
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
        outline_rank(run, &ranks[i]);
    for (uint32_t i = 0; i < piece_workers(piece); i++)
        outline_worker(run, part, piece, i);
    run->pool_threads = MIN(run->pool_threads + piece_workers(piece) - piece->ranks->len, 1U << 30);
    run->bytes += clocks_add_piece(run->clock_nodes, piece);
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
    if (run->piece_count > 1 && run->clock_nodes->len == run->piece_count) {
        struct clocks clocks = clocks_compare(
            run->clock_nodes, (struct interval){run->ready_ns, run->ended_ns}, difference_ns);
        difference_ns = clocks.difference_ns;
        run->delays = clocks.delays;
    }
    g_array_set_size(run->clock_nodes, 0);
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
            moment_read(&cursor->reader, &cursor->moment, piece_workers(piece), piece->places->len);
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

// What the instants have already found is taken to be among those delays.
void run_infer_lateness(struct run *run)
{
    if (!run->delays)
        return;
    const struct delay *delays = (const struct delay *)run->delays->data;
    double seconds = 0;
    EACH(const struct delay, delay, run->delays)
        seconds += delay->seconds;
    double wanted = seconds / run_instant_seconds(run);
    double brief = 0;
    for (size_t i = 0; i < run->instant_count; i++) {
        wanted -= run_class_at(run, i) == MOMENT_LOST && !run->tallies[i].deadlocked;
        brief += run_class_at(run, i) == MOMENT_UNRESOLVED;
    }
    wanted = MIN(wanted, brief);

    double owed = 0;
    double spent = 0; // of the present delay's seconds
    guint next = 0;
    for (size_t i = 0; i < run->instant_count && wanted > 0; i++) {
        if (run_class_at(run, i) != MOMENT_UNRESOLVED || (owed += wanted / brief) < 1)
            continue;
        owed--;
        for (; spent >= delays[next].seconds && next + 1 < run->delays->len; next++)
            spent -= delays[next].seconds;
        spent += seconds / wanted;
        run->tallies[i].holders = 1;
        run->tallies[i].delay = (uint8_t)(next + 1);
    }
}

enum moment_class moment_class_of(struct instant_tally tally, uint32_t workers)
{
    if (tally.paused)
        return MOMENT_PAUSED;
    if (tally.workers == 0)
        return tally.deadlocked ? MOMENT_LOST : MOMENT_COMMUNICATION;
    if (2 * tally.workers > workers)
        return MOMENT_PRODUCTIVE;
    return tally.holders > 0 ? MOMENT_LOST : MOMENT_UNRESOLVED;
}

enum moment_class run_class_at(const struct run *run, size_t instant)
{
    return moment_class_of(run->tallies[instant], run_workers(run));
}

// The named holders stand for all of this piece's holders.
static void visit_moment(const struct run *run, size_t instant, const struct moment *moment,
                         struct holder_visitor visitor)
{
    const struct instant_tally *tally = &run->tallies[instant];
    unsigned reach = run->reach;
    uint32_t named = 0;
    for (uint32_t i = 0; i < moment->named_count; i++)
        named += moment->named[i].reach >= reach;
    if (named == 0)
        return;

    uint64_t units = UNITS * moment_workers_from(moment, reach) / tally->holders / named;
    for (uint32_t i = 0; i < moment->named_count; i++) {
        struct worker holder = moment->named[i];
        // With half of the ranks waiting in MPI, it is the rank that is late, serial or not.
        if (holder.role == ROLE_SERIAL && 2 * tally->workers <= run->world_size)
            holder.role = ROLE_RANK;
        if (holder.reach >= reach)
            visitor.visit(visitor.context, instant, &holder, units);
    }
}

static void visit_delay(const struct run *run, size_t instant, const struct piece *piece,
                        struct holder_visitor visitor)
{
    const struct delay *delay =
        &g_array_index(run->delays, struct delay, run->tallies[instant].delay - 1);
    if (delay->node != g_array_index(piece->ranks, struct part_rank, 0).rank ||
        delay->rank >= piece->ranks->len || delay->place > piece->places->len)
        return;
    struct worker holder = {delay->rank, delay->place, 1, ROLE_RANK};
    while (piece_rank_index(piece, holder.index) < delay->rank)
        holder.index++;
    visitor.visit(visitor.context, instant, &holder, UNITS);
}

void run_visit_holders(const struct run *run, const struct piece *piece,
                       struct holder_visitor visitor)
{
    struct cursor cursor = cursor_at_start(run, piece);
    for (size_t i = 0; i < run->instant_count; i++) {
        const struct moment *moment =
            run_class_at(run, i) == MOMENT_LOST ? cursor_seek(&cursor, i) : NULL;
        if (run->tallies[i].delay)
            visit_delay(run, i, piece, visitor);
        else if (moment)
            visit_moment(run, i, moment, visitor);
    }
}

double run_weight(const struct run *run)
{
    return run_workers(run) / (double)run->workers_beside;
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
            waiting += run_workers(run) - run->tallies[i].workers;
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
