// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/team.h"

#include <math.h>
#include <unistd.h>

#include "schema/record/rank.h"

// A pool that works for less of its time is incidental, if it has no CPUs of its own. Teams that
// are not followed may take as much.
#define LEAST_WORK 0.05

// If other threads and processes take more CPU time than this part of the pools' life, an idle pool
// may have left its CPUs to them.
#define MOST_UNSEEN 0.25
#define LEAST_UNSEEN_NS 5e8

struct listed_lane {
    off_t offset;
    struct lane_head head;
};

struct teams {
    int board;
    GHashTable *lanes;   // by slot: a GArray of struct listed_lane, by number
    GHashTable *counted; // slots
    double pool_life_ns;
    double seen_cpu_ns;
    struct interval span;
};

struct teams *teams_new(int board, uint32_t slot_count)
{
    struct teams *teams = g_new(struct teams, 1);
    *teams = (struct teams){board,
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                            g_hash_table_new(NULL, NULL), .span.from_ns = INT64_MAX};
    struct board_header header;
    uint32_t count = pread(board, &header, sizeof header, 0) == sizeof header ? header.lanes : 0;
    size_t room = 4 * (size_t)LANES_A_SLOT * slot_count;
    for (uint32_t i = 0; i < MIN(count, LANES_A_SLOT * slot_count); i++) {
        struct listed_lane lane = {.offset = lane_offset(slot_count, i)};
        if (pread(board, &lane.head, sizeof lane.head, lane.offset) != sizeof lane.head ||
            lane.head.ready_ns <= 0 || lane.head.number >= MIN(TEAM_MOST_THREADS, room))
            continue;
        void *slot = GUINT_TO_POINTER(lane.head.slot);
        if (!g_hash_table_contains(teams->lanes, slot))
            g_hash_table_insert(teams->lanes, slot, g_array_new(false, true, sizeof lane));
        GArray *own = g_hash_table_lookup(teams->lanes, slot);
        room -= MAX(own->len, lane.head.number + 1) - own->len;
        g_array_set_size(own, MAX(own->len, lane.head.number + 1));
        g_array_index(own, struct listed_lane, lane.head.number) = lane;
    }
    return teams;
}

void teams_free(struct teams *teams)
{
    g_hash_table_unref(teams->lanes);
    g_hash_table_unref(teams->counted);
    g_free(teams);
}

static bool is_sound(const struct lane_head *head, const struct part_rank *rank)
{
    return head->ready_ns == rank->ready_ns && head->ns_per_tick > 0 && head->ns_per_tick < 1e3 &&
           head->anchor_ns >= rank->ready_ns && head->anchor_ns < CODEC_MOST_NS;
}

static int64_t since_ns(const struct lane_head *head, const struct part_rank *rank)
{
    return MIN(lane_since_ns(head), rank->ended_ns);
}

static bool was_followed(int board, const struct part_rank *rank, const struct lane_head *first)
{
    struct slot_team team;
    off_t offset = slot_offset(rank->slot) + (off_t)offsetof(struct slot, team);
    return pread(board, &team, sizeof team, offset) == sizeof team && !team.unseen &&
           (double)team.foreign_ticks * first->ns_per_tick <=
               LEAST_WORK * (double)(rank->ended_ns - rank->ready_ns);
}

void teams_add_rank(struct teams *teams, const struct part_rank *rank, size_t run_ranks,
                    const struct part *part)
{
    const GArray *lanes = g_hash_table_lookup(teams->lanes, GUINT_TO_POINTER(rank->slot));
    const struct listed_lane *first = lanes ? (const struct listed_lane *)lanes->data : NULL;
    teams->seen_cpu_ns += (double)(rank->ended_ns - rank->begun_ns);
    if (!first || !is_sound(&first->head, rank))
        return;
    double pool = 0;
    double worked_ns = 0;
    for (const struct listed_lane *lane = first + 1; lane < first + lanes->len; lane++) {
        const struct lane_head *head = &lane->head;
        if (!is_sound(head, rank))
            continue;
        double ns = (double)head->worked_ticks * head->ns_per_tick +
                    (head->since & 1 ? (double)(rank->ended_ns - since_ns(head, rank)) : 0);
        pool++;
        worked_ns += ns;
        teams->seen_cpu_ns += fmax(ns, (double)head->cpu_ns);
    }
    double life_ns = pool * (double)(rank->ended_ns - rank->ready_ns);
    bool has_cpus = (pool + 1) * (double)run_ranks <= part->cpus;
    if (pool == 0 || part->awaits_gpus || (!has_cpus && worked_ns < LEAST_WORK * life_ns) ||
        !was_followed(teams->board, rank, &first->head))
        return;
    g_hash_table_add(teams->counted, GUINT_TO_POINTER(rank->slot));
    teams->pool_life_ns += life_ns;
    teams->span = (struct interval){MIN(teams->span.from_ns, rank->begun_ns),
                                    MAX(teams->span.to_ns, rank->ended_ns)};
}

bool teams_count(const struct teams *teams, uint32_t slot, const struct part *part)
{
    return g_hash_table_contains(teams->counted, GUINT_TO_POINTER(slot)) &&
           use_cpu_ns_between(&part->use, teams->span.from_ns - part->opened_ns,
                              teams->span.to_ns - part->opened_ns) -
                   teams->seen_cpu_ns <
               fmax(MOST_UNSEEN * teams->pool_life_ns, LEAST_UNSEEN_NS);
}

struct team team_read(const struct teams *teams, const struct slot *slot,
                      const struct part_rank *rank, unsigned level)
{
    const GArray *listed = g_hash_table_lookup(teams->lanes, GUINT_TO_POINTER(rank->slot));
    struct team team = {0, g_new(struct lane, listed->len)};
    EACH(const struct listed_lane, entry, listed) {
        struct lane *lane = &team.lanes[team.size];
        // One that was used only before MPI_Init is not this run's.
        if (team.size > 0 && entry->head.ready_ns != rank->ready_ns)
            continue;
        if (pread(teams->board, lane, sizeof *lane, entry->offset) != sizeof *lane ||
            !is_sound(&lane->head, rank) || !marks_valid(&lane->marks) ||
            marks_level(&lane->marks) > level || lane->marks.origin_ns != rank->ready_ns) {
            g_free(team.lanes);
            return (struct team){1, NULL};
        }
        unsigned place = slot->team.region ? MIN(slot->team.region, STATE_IN_TEAM) : STATE_WORKING;
        marks_coarsen(&lane->marks, level);
        marks_fill(&lane->marks, lane->head.since & 1 ? place : STATE_WAITING,
                   since_ns(&lane->head, rank), rank->ended_ns);
        team.size++;
    }
    return team;
}

static bool is_serial(const struct slot *slot, unsigned state)
{
    unsigned place = state - STATE_FIRST_PLACE;
    return state == STATE_WORKING ||
           (place < slot->place_count && slot->places[place].call == POINT_FORK);
}

enum worker_role team_marks(struct team team, const struct slot *slot, int64_t cell,
                            uint16_t *marks)
{
    uint16_t in_mpi = marks[0] = marks_at(&slot->marks, cell);
    if (!team.lanes)
        return ROLE_RANK;
    unsigned state = mark_state(in_mpi);
    bool in_kernel = state >= STATE_FIRST_REGION && state < STATE_LAST_STRETCH;
    for (uint32_t i = 0; i < team.size; i++)
        marks[i] = state == STATE_PAUSED ? in_mpi : marks_at(&team.lanes[i].marks, cell);

    bool serial = mark_works(marks[0]) && is_serial(slot, mark_state(marks[0]));
    if (mark_works(marks[0]) && (serial || !slot->team.uses_mpi)) {
        bool has_place = mark_works(in_mpi) && mark_state(marks[0]) != STATE_WORKING;
        marks[0] = mark_of(has_place ? mark_state(marks[0]) : state,
                           MIN(mark_reach(marks[0]), mark_reach(in_mpi)));
    }
    uint32_t working = 0;
    for (uint32_t i = 0; i < team.size; i++) {
        working += mark_works(marks[i]);
        if (in_kernel && mark_works(marks[i]))
            marks[i] = mark_of(state, mark_reach(marks[i]));
    }
    return serial ? ROLE_SERIAL : 2 * working <= team.size ? ROLE_THREAD : ROLE_RANK;
}
