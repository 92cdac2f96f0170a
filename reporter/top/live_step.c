// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/live_step.h"

#include "reporter/merge/rollup.h"

// Lulls are laid out back from this time, so that the nodes' clocks do not matter.
#define PRESENT_NS (CODEC_MOST_NS / 2)

// Short of the site's setting, a lull that has taken most of a run is a stall from this length.
#define LEAST_STALL_NS (3 * NS_PER_SECOND)
#define LEAST_STALL_IN_INIT_NS (30 * NS_PER_SECOND)

struct member {
    const struct snapshot *snapshot;
    const struct board_state *board;
};

// One of no ranks, if the board has no run yet.
static const struct piece *piece_of(const struct board_state *board)
{
    static const GArray no_ranks;
    static const struct piece none = {.ranks = (GArray *)&no_ranks};
    return board->run ? (const struct piece *)board->run->pieces->data : &none;
}

static int64_t ready_ns_of(const struct piece *piece)
{
    return g_array_index(piece->ranks, struct part_rank, 0).ready_ns;
}

static bool belongs(const GArray *group, const struct board_state *board)
{
    const struct board_state *first = g_array_index(group, struct member, 0).board;
    return first->step_id == board->step_id ||
           (board->run && piece_of(first)->run == piece_of(board)->run);
}

static GPtrArray *group_boards(const GPtrArray *snapshots)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    EACH_POINTER(const struct snapshot, snapshot, snapshots) {
        for (guint j = 0; snapshot && j < snapshot->boards->len; j++) {
            struct member member = {snapshot,
                                    &g_array_index(snapshot->boards, struct board_state, j)};
            guint at = 0;
            while (at < groups->len && !belongs(groups->pdata[at], member.board))
                at++;
            if (at == groups->len)
                g_ptr_array_add(groups, g_array_new(false, false, sizeof member));
            g_array_append_val(groups->pdata[at], member);
        }
    }
    return groups;
}

static void add_present(struct live_step *step, const GArray *group)
{
    g_autoptr(GArray) nodes = stall_nodes_new();
    int64_t stall_ns = 0;
    EACH(const struct member, member, group) {
        const struct board_state *board = member->board;
        struct lull lull = board->lull;
        bool vacant = lull.waiting + lull.outside == 0;
        lull.from_ns = vacant ? 0 : PRESENT_NS - CLAMP(lull.to_ns - lull.from_ns, 1, PRESENT_NS);
        lull.to_ns = PRESENT_NS;
        lull.lasted = true;
        lull.ended = vacant ? piece_of(board)->ranks->len : lull.ended;
        int64_t run_ns = board->run ? board->now_ns - ready_ns_of(piece_of(board)) : 0;
        struct node_lulls node = {member->snapshot->node, PRESENT_NS - run_ns,
                                  member->snapshot->stall_ns,
                                  .lulls = g_array_new(false, false, sizeof lull)};
        g_array_append_val(node.lulls, lull);
        g_array_append_val(nodes, node);
        stall_ns = MAX(stall_ns, node.stall_ns);
    }

    const struct stall *now = &step->now;
    if (!stall_find(nodes, &step->now))
        return;
    bool in_init = stall_is_in_init(now);
    if (now->serious && !step->calls_left_out && (now->waiting > 0 || now->outside_idle) &&
        now->ns >= MIN(stall_ns, in_init ? LEAST_STALL_IN_INIT_NS : LEAST_STALL_NS))
        stall_add_finding(step->summary, now,
                          (struct stall_scope){NAN, true, !step->whole && !in_init});
}

// The nodes were read at different times, so the run ends for all with the earliest.
static void add_lost_time(struct summary *summary, const GPtrArray *boards)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(run_free);
    g_autoptr(GArray) no_suspensions = g_array_new(false, false, sizeof(struct interval));
    const struct board_state *const *board = (const struct board_state *const *)boards->pdata;
    struct run *run = run_new();
    g_ptr_array_add(runs, run);
    for (guint i = 0; i < boards->len; i++)
        run_outline(run, board[i]->run, piece_of(board[i]));
    run->ended_ns = run->first_ended_ns;
    if (run->ended_ns <= run->ready_ns)
        return;
    run_settle(run, LIVE_MOST_INSTANTS, no_suspensions);
    if (run->instant_count == 0)
        return;

    for (guint i = 0; i < boards->len; i++)
        run_count(run, piece_of(board[i]));
    for (guint i = 0; i < boards->len; i++)
        run_blame(run, board[i]->run, piece_of(board[i]));
    summary->elapsed_seconds = (double)(run->ended_ns - run->ready_ns) / 1e9;
    run->ranks_beside = run->workers_beside = run->world_size;
    rollup_measurements(summary, runs, run->ready_ns, run->ended_ns);
}

// Of the runs that the boards have, the largest counts.
static struct live_step step_of(const GArray *group)
{
    const struct member *members = (const struct member *)group->data;
    const struct piece *largest = piece_of(members[0].board);
    uint32_t step_id = UINT32_MAX; // as unsigned numbers, the ids of scripts come last
    for (guint i = 0; i < group->len; i++) {
        step_id = MIN(step_id, (uint32_t)members[i].board->step_id);
        if (piece_of(members[i].board)->world_size > largest->world_size)
            largest = piece_of(members[i].board);
    }
    struct live_step step = {summary_new(), .calls_left_out = largest->left_out != 0};
    struct summary *summary = step.summary;
    summary->step_id = summary_text(summary, step_label((int32_t)step_id, NO_COMPONENT).text);

    g_autoptr(GPtrArray) in_run = g_ptr_array_new();
    uint64_t ranks = 0;
    for (guint i = 0; i < group->len; i++) {
        if (!members[i].board->run || piece_of(members[i].board)->run != largest->run)
            continue;
        g_ptr_array_add(in_run, (void *)members[i].board);
        ranks += piece_of(members[i].board)->ranks->len;
    }
    if (largest->world_size > 0) {
        summary->ranks = largest->world_size;
        summary->executable = largest->executable;
        summary->start_time = (double)ready_ns_of(largest) / 1e9;
        step.whole = ranks == largest->world_size;
    }
    if (step.whole && !step.calls_left_out)
        add_lost_time(summary, in_run);
    add_present(&step, group);
    return step;
}

static void clear_step(void *step)
{
    summary_free(((struct live_step *)step)->summary);
}

static int by_step_id(const void *left, const void *right)
{
    return strverscmp(((const struct live_step *)left)->summary->step_id,
                      ((const struct live_step *)right)->summary->step_id);
}

GArray *live_steps_of(const GPtrArray *snapshots)
{
    GArray *steps = g_array_new(false, false, sizeof(struct live_step));
    g_array_set_clear_func(steps, clear_step);
    g_autoptr(GPtrArray) groups = group_boards(snapshots);
    for (guint i = 0; i < groups->len; i++) {
        struct live_step step = step_of(groups->pdata[i]);
        g_array_append_val(steps, step);
    }
    g_array_sort(steps, by_step_id);
    return steps;
}
