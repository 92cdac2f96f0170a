// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/simulation.h"

#include <sys/mman.h>
#include <unistd.h>

#include "schema/abi/board.h"
#include "schema/record/board_reader.h"
#include "tests/unit/support.h"

enum { SLACK_NS = 200 * 1000 * 1000 };

struct schedule schedule_new(unsigned rank_count, unsigned node_count)
{
    g_assert(rank_count > 0);
    struct schedule schedule = {rank_count, node_count, .ready_ns = SIMULATION_START_NS};
    for (unsigned rank = 0; rank < rank_count; rank++) {
        schedule.changes[rank] = g_array_new(false, false, sizeof(int64_t));
        schedule.nodes[rank] = rank % node_count;
    }
    return schedule;
}

void schedule_clear(struct schedule *schedule)
{
    for (unsigned rank = 0; rank < schedule->rank_count; rank++)
        g_array_unref(schedule->changes[rank]);
}

int64_t schedule_end_ns(const struct schedule *schedule)
{
    const GArray *changes = schedule->changes[0];
    return changes->len ? g_array_index(changes, int64_t, changes->len - 1) : schedule->ready_ns;
}

void schedule_add_round(struct schedule *schedule, const int64_t *work_ns, int64_t transfer_ns)
{
    int64_t start = schedule_end_ns(schedule);
    int64_t longest = 0;
    for (unsigned rank = 0; rank < schedule->rank_count; rank++)
        longest = MAX(longest, work_ns[rank]);
    for (unsigned rank = 0; rank < schedule->rank_count; rank++)
        g_array_append_vals(schedule->changes[rank],
                            (int64_t[]){start + work_ns[rank], start + longest + transfer_ns}, 2);
}

void schedule_suspend(struct schedule *schedule, int64_t after_ns, int64_t length_ns)
{
    int64_t from_ns = schedule->ready_ns + after_ns;
    schedule->suspensions[schedule->suspension_count++] =
        (struct interval){from_ns, from_ns + length_ns};
    for (unsigned rank = 0; rank < schedule->rank_count; rank++) {
        for (guint i = 0; i < schedule->changes[rank]->len; i++) {
            int64_t *change = &g_array_index(schedule->changes[rank], int64_t, i);
            *change += *change > from_ns ? length_ns : 0;
        }
    }
}

struct schedule schedule_random(GRand *random, int64_t length_ns)
{
    unsigned ranks = g_rand_int_range(random, 2, 41);
    struct schedule schedule =
        schedule_new(ranks, g_rand_int_range(random, 1, (int)MIN(ranks, 4) + 1));
    schedule.ready_ns += g_rand_int(random);
    schedule.clock_error_ns = 1 << g_rand_int_range(random, 10, 21);
    for (unsigned node = 0; node < schedule.node_count; node++)
        schedule.skews_ns[node] =
            (int64_t)(g_rand_double_range(random, -1, 1) * (double)schedule.clock_error_ns);

    double round_ns = (double)length_ns / g_rand_int_range(random, 3, 200);
    double late_chance = g_rand_double_range(random, 0, 0.6);
    while (schedule_end_ns(&schedule) < schedule.ready_ns + length_ns) {
        int64_t work_ns[SIMULATION_MOST_RANKS] = {0};
        for (unsigned rank = 0; rank < ranks; rank++) {
            bool late = g_rand_double(random) < (rank == 1 ? 0.8 : late_chance);
            work_ns[rank] = (int64_t)(round_ns * (0.3 + g_rand_double(random) * (late ? 1 : 0.02)));
        }
        schedule_add_round(&schedule, work_ns, (int64_t)(round_ns * 0.3 * g_rand_double(random)));
    }
    return schedule;
}

static void write_slot(struct slot *slot, const struct schedule *schedule, unsigned rank,
                       int64_t skew)
{
    int64_t since = schedule->ready_ns + skew;
    slot->head = (struct slot_head){
        SLOT_EXITED,      rank, schedule->rank_count, schedule->launch, .begun_ns = since - 1000,
        .ready_ns = since};
    slot->ns_per_tick = 1;
    slot->place_count = 1;
    slot->places[0] = (struct slot_place){.offset = 0x10 + rank % 2, .call = CALL_Barrier};
    g_strlcpy(slot->text, "/opt/simulated", sizeof slot->text);
    g_strlcpy(slot->executable, "/opt/simulated", sizeof slot->executable);
    slot->timers[CALL_Finalize].count = 1;

    if (schedule->spots)
        slot->spots = schedule->spots[rank];

    marks_start(&slot->marks, since);
    for (guint i = 0; i + schedule->killed < schedule->changes[rank]->len; i++) {
        int64_t change = g_array_index(schedule->changes[rank], int64_t, i);
        double drift = schedule->nodes[rank] == 1 ? schedule->drift : 0;
        change += skew + (int64_t)(drift * (double)(change - schedule->ready_ns));
        if (schedule->meets && i % 2 && slot->meetings.count == slot->meetings.due)
            meetings_keep(&slot->meetings, since, change, STATE_FIRST_PLACE);
        else
            slot->meetings.count += schedule->meets && i % 2;
        marks_fill(&slot->marks, i % 2 ? STATE_WAITING : STATE_FIRST_PLACE, since, change);
        slot->timers[CALL_Barrier].count += i % 2;
        slot->timers[CALL_Barrier].ticks += i % 2 ? change - since : 0;
        since = change;
    }
    slot->since = STATE_WORKING;
    slot->anchor_ns = since;
    slot->head.ended_ns = since;
    if (schedule->killed) {
        slot->since = STATE_WAITING;
        slot->call = CALL_Barrier;
        slot->head.ended_ns = schedule_end_ns(schedule) + skew;
    }
}

// Each rank's marks go to a lane. The slot is that of a process which makes no MPI call.
static void write_team(int board, struct board_header *header, const struct schedule *schedule)
{
    struct slot *slot = g_new0(struct slot, 1);
    struct lane *lane = g_new0(struct lane, 1);
    for (unsigned thread = 0; thread < schedule->rank_count; thread++) {
        memset(slot, 0, sizeof *slot);
        write_slot(slot, schedule, thread, 0);
        lane->head = (struct lane_head){header->claimed,
                                        thread,
                                        schedule->ready_ns,
                                        .anchor_ns = slot->anchor_ns,
                                        .ns_per_tick = 1,
                                        .worked_ticks = slot->anchor_ns - schedule->ready_ns -
                                                        slot->timers[CALL_Barrier].ticks};
        lane->marks = slot->marks;
        cr_assert_eq(
            pwrite(board, lane, sizeof *lane, lane_offset(BOARD_MOST_SLOTS, header->lanes++)),
            sizeof *lane);
    }
    slot->head.rank = 0;
    slot->head.world_size = slot->head.solo = 1;
    slot->places[0].call = POINT_BARRIER;
    slot->anchor_ns = schedule->ready_ns;
    memset(slot->timers, 0, sizeof slot->timers);
    marks_start(&slot->marks, schedule->ready_ns);
    cr_assert_eq(pwrite(board, slot, sizeof *slot, slot_offset(header->claimed++)), sizeof *slot);
    g_free(slot);
    g_free(lane);
}

int simulate_board(const struct schedule *schedules, size_t count, unsigned node)
{
    int board = memfd_create("board", 0);
    struct board_header header = {BOARD_MAGIC, BOARD_VERSION, .slot_count = BOARD_MOST_SLOTS};
    for (const struct schedule *schedule = schedules; schedule < schedules + count; schedule++) {
        if (schedule->is_team)
            write_team(board, &header, schedule);
        for (unsigned rank = 0; rank < schedule->rank_count; rank++) {
            if (schedule->nodes[rank] != node || schedule->is_team)
                continue;
            struct slot *slot = g_new0(struct slot, 1);
            write_slot(slot, schedule, rank, schedule->skews_ns[node]);
            cr_assert_eq(pwrite(board, slot, sizeof *slot, slot_offset(header.claimed++)),
                         sizeof *slot);
            g_free(slot);
        }
    }
    cr_assert_eq(pwrite(board, &header, sizeof header, 0), sizeof header);
    return board;
}

struct part *simulate_reading(int board, const struct schedule *schedules, size_t count,
                              unsigned node)
{
    static const int64_t never_gone[BOARD_MOST_SLOTS];
    char name[16];
    struct part *part = part_new();
    g_snprintf(name, sizeof name, "n%u", node);
    part->node = part_string(part, name, sizeof name);
    part->node_index = node;
    part->node_count = schedules->node_count;
    part->task_count = schedules->rank_count;
    part->clock_error_ns = schedules->clock_error_ns;
    part->opened_ns = schedules->ready_ns - SLACK_NS;
    part->closed_ns = schedule_end_ns(&schedules[count - 1]) + SLACK_NS;
    g_array_append_vals(part->suspensions, schedules->suspensions, schedules->suspension_count);
    board_read(board, BOARD_MOST_SLOTS, never_gone, part);
    close(board);
    return part;
}

GPtrArray *simulate_parts(const struct schedule *schedules, size_t count)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (unsigned node = 0; node < schedules->node_count; node++) {
        g_autoptr(Part) part =
            simulate_reading(simulate_board(schedules, count, node), schedules, count, node);
        g_ptr_array_add(parts, part_encode(part, NULL));
    }
    return parts;
}

static struct part *decode(void *context, void *bytes, GError **error)
{
    (void)context;
    return part_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

const struct part_loader bytes_loader = {decode, NULL};

struct summary *merge_parts(GPtrArray *parts)
{
    struct merge_step step = {.parts = parts};
    cr_assert(merge_steps((struct merge_step *[]){&step}, 1, bytes_loader, NULL));
    return step.summary;
}
