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
    uint32_t workers;
    uint32_t largest_team;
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

// One rank's marks, as they are counted.
struct marking {
    const struct slot *slot;
    uint32_t places[STATE_LAST_STRETCH + 1]; // 1 + the number of each place met so far
    guint suspension;                        // the first that has not ended
    uint32_t instants;                       // at which it ran, and was measured
    uint32_t working[TEAM_MOST_THREADS];     // of those
    uint32_t team_waits[TEAM_MOST_THREADS];
};

static void add_worker(struct mark_counter *counter, struct marking *marking, size_t moment,
                       uint16_t mark, struct worker worker)
{
    struct tally *tally = &counter->tallies[moment];
    worker.reach = mark_reach(mark);
    tally->moment.workers[worker.reach]++;
    if (worker.reach == 0)
        return;

    // Among equals the draw is random, so that a sample of holders shares blame without bias.
    uint64_t cell = (uint64_t)counter->piece->first_cell + moment;
    uint64_t draw = scramble(scramble(cell) + worker.index) >> 8;
    uint64_t priority = (uint64_t)MIN(worker.reach, counter->wanted_reach) << 56 | draw;
    uint32_t index = index_to_name(tally, priority);
    if (index == MOMENT_MOST_NAMED)
        return;
    unsigned state = mark_state(mark) > STATE_LAST_STRETCH ? STATE_WORKING : mark_state(mark);
    if (!marking->places[state])
        marking->places[state] = 1 + place_number(counter, marking->slot, state);
    worker.place = marking->places[state] - 1;
    tally->priorities[index] = priority;
    tally->moment.named[index] = worker;
}

// Times must come in order.
static bool is_suspended(const struct part *part, struct marking *marking, int64_t ns)
{
    const struct interval *all = (const struct interval *)part->suspensions->data;
    while (marking->suspension < part->suspensions->len && all[marking->suspension].to_ns <= ns)
        marking->suspension++;
    return marking->suspension < part->suspensions->len && all[marking->suspension].from_ns <= ns;
}

static void time_threads(const struct mark_counter *counter, struct marking *marking,
                         const struct part_rank *rank, int64_t cell, const uint16_t *marks,
                         uint32_t count)
{
    int64_t ns = instant_of(counter->piece->level, cell);
    if (ns < rank->ready_ns || ns >= rank->ended_ns || mark_state(marks[0]) == STATE_PAUSED ||
        is_suspended(counter->part, marking, ns))
        return;
    bool outside_mpi = mark_works(marks_at(&marking->slot->marks, cell));
    marking->instants++;
    for (uint32_t i = 0; i < count; i++) {
        marking->working[i] += mark_works(marks[i]);
        marking->team_waits[i] += outside_mpi && !mark_works(marks[i]);
    }
}

// Returns how many of its threads work.
static uint32_t add_moment(struct mark_counter *counter, struct marking *marking,
                           const struct part_rank *rank, struct team team, size_t moment)
{
    int64_t cell = counter->piece->first_cell + (int64_t)moment;
    uint16_t marks[TEAM_MOST_THREADS];
    enum worker_role role = team_marks(team, marking->slot, cell, marks);
    counter->tallies[moment].moment.paused |= mark_state(marks[0]) == STATE_PAUSED;
    if (team.lanes)
        time_threads(counter, marking, rank, cell, marks, team.size);
    uint32_t working = 0;
    for (uint32_t i = 0; i < team.size; i++) {
        if (!mark_works(marks[i]))
            continue;
        working++;
        add_worker(counter, marking, moment, marks[i],
                   (struct worker){counter->workers + i, .role = role});
    }
    return working;
}

static void add_marks(struct mark_counter *counter, struct marking *marking,
                      const struct part_rank *rank, struct team team)
{
    const struct piece *piece = counter->piece;
    unsigned shift = piece->activity.level - piece->level;
    int64_t end = piece->first_cell + (int64_t)counter->moment_count;
    for (int64_t cell = piece->first_cell; cell < end;) {
        int64_t band_end = MIN(end, ((cell >> shift) + 1) << shift);
        int64_t count = (band_end - cell) * team.size;
        int64_t working = 0;
        for (; cell < band_end; cell++)
            working += add_moment(counter, marking, rank, team, (size_t)(cell - piece->first_cell));
        uint8_t share = (uint8_t)((UINT8_MAX * working + count / 2) / MAX(count, 1));
        g_byte_array_append(piece->activity.shares, &share, 1);
    }
}

static uint32_t ppm(double part, double whole)
{
    return whole > 0 ? (uint32_t)(1e6 * CLAMP(part / whole, 0, 1)) : 0;
}

// A rank alone has its exact timers, and a team's threads have their marks.
static void add_threads(struct piece *piece, const struct marking *marking,
                        const struct part_rank *rank, struct team team)
{
    double running_ns = (double)part_rank_running_ns(rank);
    for (uint32_t i = 0; i < team.size; i++) {
        struct part_thread thread = {
            piece->ranks->len - 1, team.lanes ? team.lanes[i].head.number % TEAM_MOST_THREADS : 0,
            team.lanes ? ppm(marking->working[i], marking->instants)
                       : ppm(running_ns - (double)rank->waiting_ns, running_ns),
            ppm(marking->team_waits[i], marking->instants)};
        g_array_append_val(piece->threads, thread);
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

void mark_counter_add(struct mark_counter *counter, const struct slot *slot, struct team team)
{
    GArray *ranks = counter->piece->ranks;
    struct part_rank *rank = &g_array_index(ranks, struct part_rank, ranks->len - 1);
    rank->place =
        place_number(counter, slot, rank_last_state(slot, rank->end == RANK_ENDED_WAITING));
    struct marking marking = {.slot = slot};
    add_marks(counter, &marking, rank, team);
    add_threads(counter->piece, &marking, rank, team);
    counter->workers += team.size;
    counter->largest_team = MAX(counter->largest_team, team.size);
    for (uint32_t i = 0; i < slot->region_count; i++)
        add_region(counter, slot, &slot->regions[i]);
}

struct meetings mark_counter_place_meetings(struct mark_counter *counter, const struct slot *slot)
{
    struct meetings placed = slot->meetings;
    for (size_t i = 0; i < MEETINGS_KEPT; i++) {
        const struct meeting *own = &slot->meetings.kept[i];
        placed.kept[i].site = i > 0 && own->site == own[-1].site
                                  ? placed.kept[i - 1].site
                                  : place_number(counter, slot, own->site);
    }
    return placed;
}

void mark_counter_finish(struct mark_counter *counter)
{
    struct piece *piece = counter->piece;
    if (counter->largest_team < 2)
        g_array_set_size(piece->threads, 0);
    // Ranks elsewhere are taken to have no more threads than any here.
    uint64_t run_workers = counter->workers + (uint64_t)(piece->world_size - piece->ranks->len) *
                                                  counter->largest_team;
    for (size_t i = 0; i < counter->moment_count; i++) {
        struct moment *moment = &counter->tallies[i].moment;
        // With most of the whole run at work on this node, the moment cannot be lost.
        if (2 * (uint64_t)moment_workers_from(moment, 0) > run_workers)
            moment->named_count = 0;
        moment_write(piece->moments, moment);
    }
    keyed_close(&counter->places);
    keyed_close(&counter->regions);
    keyed_close(&counter->kernels);
    g_free(counter->tallies);
    g_free(counter);
}
