// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/live_step.h"

#include "reporter/merge/run.h"
#include "reporter/model/place.h"

// Lulls are laid out back from this time, so that the nodes' clocks do not matter.
#define PRESENT_NS (CODEC_MOST_NS / 2)

// Short of the site's setting, a lull that has taken most of a run is a stall from this length.
#define LEAST_STALL_NS (3 * NS_PER_SECOND)
#define LEAST_STALL_IN_INIT_NS (30 * NS_PER_SECOND)

struct member {
    const struct snapshot *snapshot;
    const struct board_state *board;
};

static bool belongs(const GArray *group, const struct board_state *board)
{
    const struct board_state *first = g_array_index(group, struct member, 0).board;
    return first->step_id == board->step_id ||
           (board->run.world_size > 0 && first->run.id == board->run.id);
}

static GPtrArray *group_boards(const GPtrArray *snapshots)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < snapshots->len; i++) {
        const struct snapshot *snapshot = snapshots->pdata[i];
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
    for (guint i = 0; i < group->len; i++) {
        const struct member *member = &g_array_index(group, struct member, i);
        const struct board_state *board = member->board;
        struct lull lull = board->lull;
        bool vacant = lull.waiting + lull.outside == 0;
        lull.from_ns = vacant ? 0 : PRESENT_NS - CLAMP(lull.to_ns - lull.from_ns, 1, PRESENT_NS);
        lull.to_ns = PRESENT_NS;
        lull.lasted = true;
        lull.ended = vacant ? board->run.ranks : lull.ended;
        int64_t run_ns = board->run.world_size ? board->now_ns - board->run.ready_ns : 0;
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

struct blame {
    GHashTable *ranks;  // struct culprit, by rank
    GHashTable *places; // struct blamed_place, by its address in a run
};

static void blame_holder(struct summary *summary, const struct blame *blame,
                         const struct member *member, const struct live_instant *instant,
                         double seconds)
{
    if (!instant->holder)
        return;
    struct culprit *culprit = g_hash_table_lookup(blame->ranks, GUINT_TO_POINTER(instant->holder));
    if (!culprit) {
        culprit = g_memdup2(&(struct culprit){instant->holder - 1, member->snapshot->node, 0},
                            sizeof *culprit);
        g_hash_table_insert(blame->ranks, GUINT_TO_POINTER(instant->holder), culprit);
    }
    culprit->seconds += seconds;
    if (!instant->place)
        return;
    const struct part_place *own = &member->board->run.places[instant->place - 1];
    struct blamed_place *place = g_hash_table_lookup(blame->places, own);
    if (!place) {
        place = g_new(struct blamed_place, 1);
        *place = place_describe(summary, own);
        g_hash_table_insert(blame->places, (void *)own, place);
    }
    place->seconds += seconds;
}

static void list_blame(struct summary *summary, const struct blame *blame)
{
    g_autoptr(GList) ranks = g_hash_table_get_values(blame->ranks);
    for (const GList *rank = ranks; rank; rank = rank->next)
        g_array_append_vals(summary->culprits, rank->data, 1);
    g_array_sort(summary->culprits, culprit_order);

    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GList) places = g_hash_table_get_values(blame->places);
    for (const GList *item = places; item; item = item->next) {
        struct blamed_place *place = item->data;
        const struct blamed_place *same = g_hash_table_lookup(by_name, place->name);
        place->seconds += same ? same->seconds : 0;
        g_hash_table_insert(by_name, (char *)place->name, place);
    }
    g_autoptr(GList) merged = g_hash_table_get_values(by_name);
    for (const GList *place = merged; place; place = place->next)
        g_array_append_vals(summary->places, place->data, 1);
    g_array_sort(summary->places, blamed_place_order);
}

static const struct live_instant *instant_at(const struct member *member, unsigned level,
                                             int64_t cell)
{
    static const struct live_instant all_wait;
    const struct live_run *run = &member->board->run;
    int64_t index = cell_descend(level, cell, run->level) - run->first_cell;
    return index >= 0 && index < run->instant_count ? &run->instants[index] : &all_wait;
}

static void add_lost_time(struct summary *summary, const struct member *members, guint count)
{
    int64_t from_ns = 0;
    int64_t to_ns = INT64_MAX;
    unsigned level = LEVEL_FINEST;
    for (guint i = 0; i < count; i++) {
        const struct live_run *run = &members[i].board->run;
        from_ns = MAX(from_ns, run->ready_ns);
        to_ns = MIN(to_ns, run->read_ns);
        level = MAX(level, run->level);
    }
    int64_t first = cell_from(level, from_ns);
    int64_t cells = cell_from(level, to_ns) - first;
    if (cells <= 0 || cells > LIVE_MOST_INSTANTS)
        return;

    struct blame blame = {g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    summary->elapsed_seconds = (double)(to_ns - from_ns) / 1e9;
    summary->lost_seconds = summary->lost_rank_seconds = 0;
    double seconds = summary->elapsed_seconds / (double)cells;
    const struct live_instant **instants = g_new(const struct live_instant *, count);
    for (int64_t cell = first; cell < first + cells; cell++) {
        struct instant_tally all = {0};
        for (guint i = 0; i < count; i++) {
            instants[i] = instant_at(&members[i], level, cell);
            all.workers += instants[i]->workers;
            all.holders += instants[i]->holders;
            all.paused |= instants[i]->paused;
        }
        if (moment_class_of(all, (uint32_t)summary->ranks) != MOMENT_LOST)
            continue;
        summary->lost_seconds += seconds;
        summary->lost_rank_seconds += seconds * (summary->ranks - all.workers);
        for (guint i = 0; i < count; i++)
            blame_holder(summary, &blame, &members[i], instants[i],
                         seconds * instants[i]->holders / all.holders);
    }
    g_free(instants);
    summary->lost_fraction = summary->lost_seconds / summary->elapsed_seconds;
    summary->lost_share = summary->lost_rank_seconds / summary->ranks / summary->elapsed_seconds;
    list_blame(summary, &blame);
    g_hash_table_unref(blame.ranks);
    g_hash_table_unref(blame.places);
}

// Of the runs that the boards have, the largest counts.
static struct live_step step_of(const GArray *group)
{
    const struct member *members = (const struct member *)group->data;
    const struct live_run *largest = &members[0].board->run;
    uint32_t step_id = UINT32_MAX; // as unsigned numbers, the ids of scripts come last
    for (guint i = 0; i < group->len; i++) {
        step_id = MIN(step_id, (uint32_t)members[i].board->step_id);
        if (members[i].board->run.world_size > largest->world_size)
            largest = &members[i].board->run;
    }
    struct live_step step = {summary_new(), .calls_left_out = largest->calls_left_out};
    struct summary *summary = step.summary;
    summary->step_id = summary_text(summary, step_label((int32_t)step_id, NO_COMPONENT).text);

    g_autoptr(GArray) in_run = g_array_new(false, false, sizeof(struct member));
    uint64_t ranks = 0;
    for (guint i = 0; i < group->len && largest->world_size > 0; i++) {
        if (members[i].board->run.id != largest->id)
            continue;
        g_array_append_val(in_run, members[i]);
        ranks += members[i].board->run.ranks;
    }
    if (largest->world_size > 0) {
        summary->ranks = largest->world_size;
        summary->executable = largest->executable;
        summary->start_time = (double)largest->ready_ns / 1e9;
        step.whole = ranks == largest->world_size;
    }
    if (step.whole && !step.calls_left_out)
        add_lost_time(summary, (const struct member *)in_run->data, in_run->len);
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
