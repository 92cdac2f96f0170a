// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/stall.h"

#include "schema/base/order.h"

#define FOR_EVER_NS CODEC_MOST_NS
#define DEFAULT_STALL_NS (300 * NS_PER_SECOND) // for parts that lack the site's setting
#define LEAST_STALL_NS NS_PER_SECOND
// Ranks that one signal ends are found dead within this time of each other.
#define ONE_KILL_NS (3 * NS_PER_SECOND / 2)

enum { IDLE_PERCENT = 3, LEAST_DEADLOCK_PERCENT = 10 };

bool cpu_is_idle(struct cpu_use cpu)
{
    return cpu.state != PROCESS_UNKNOWN && cpu.percent < IDLE_PERCENT;
}

bool stall_is_in_init(const struct stall *stall)
{
    return stall->waiter.node && stall->waiter.rank.rank == LULL_NO_RANK;
}

static void clear_node(void *node)
{
    g_array_unref(((struct node_lulls *)node)->lulls);
}

GArray *stall_nodes_new(void)
{
    GArray *nodes = g_array_new(false, false, sizeof(struct node_lulls));
    g_array_set_clear_func(nodes, clear_node);
    return nodes;
}

static void keep_place(struct part_place *place, GStringChunk *strings)
{
    place->name = g_string_chunk_insert_const(strings, place->name);
    place->object = g_string_chunk_insert_const(strings, place->object);
    place->build_id = g_string_chunk_insert_const(strings, place->build_id);
}

static struct lull lull_copy(const struct lull *lull, GStringChunk *strings)
{
    struct lull copy = *lull;
    for (uint32_t i = 0; i < copy.call_count; i++)
        copy.calls[i].name = g_string_chunk_insert_const(strings, copy.calls[i].name);
    for (uint32_t i = 0; i < copy.named_count; i++)
        keep_place(&copy.named[i].place, strings);
    keep_place(&copy.waiter.place, strings);
    return copy;
}

static struct lull_rank ended_rank(const struct piece *piece, const struct part_rank *rank)
{
    struct lull_rank named = {.rank = rank->rank, .place = LULL_NO_PLACE};
    if (rank->place > 0)
        named.place = g_array_index(piece->places, struct part_place, rank->place - 1);
    return named;
}

static void count_rank(struct lull *lull, const struct piece *piece, const struct part_rank *rank)
{
    if (rank->end == RANK_FINISHED || lull->to_ns - rank->ended_ns > ONE_KILL_NS) {
        lull->ended++;
        lull->from_ns = MAX(lull->from_ns, rank->ended_ns);
        return;
    }
    bool known = rank->since_ns && (rank->end == RANK_ENDED_WAITING || !rank->paused_ns);
    lull->from_ns = MAX(lull->from_ns, known ? rank->since_ns : rank->ended_ns);
    if (rank->end == RANK_ENDED_WAITING) {
        if (lull->waiting == 0)
            lull->waiter = ended_rank(piece, rank);
        lull_add_waiting(lull, (struct lull_call){rank->last_call, 1, rank->rank});
    } else if (lull->outside++ < LULL_MOST_NAMED) {
        lull->named[lull->named_count++] = ended_rank(piece, rank);
    }
}

static int64_t piece_end_ns(const struct piece *piece)
{
    int64_t end_ns = 0;
    for (guint i = 0; i < piece->ranks->len; i++)
        end_ns = MAX(end_ns, g_array_index(piece->ranks, struct part_rank, i).ended_ns);
    return end_ns;
}

// The lull that a node's last runs were killed in; it is empty if they finished.
static struct lull last_lull(const struct part *part)
{
    const struct piece *pieces = (const struct piece *)part->pieces->data;
    struct lull lull = {.lasted = true, .unwatched = true, .waiter.place = LULL_NO_PLACE};
    for (guint i = 0; i < part->pieces->len; i++)
        lull.to_ns = MAX(lull.to_ns, piece_end_ns(&pieces[i]));
    for (guint i = 0; i < part->pieces->len; i++) {
        guint count =
            lull.to_ns - piece_end_ns(&pieces[i]) > ONE_KILL_NS ? 0 : pieces[i].ranks->len;
        for (guint j = 0; j < count; j++)
            count_rank(&lull, &pieces[i], &g_array_index(pieces[i].ranks, struct part_rank, j));
    }
    return lull;
}

// Returns false if calls were left out, for ranks may then have made any number unseen.
static bool note_pieces(const struct part *part, struct node_lulls *node)
{
    bool all_calls = true;
    EACH(const struct piece, piece, part->pieces) {
        all_calls &= !piece->left_out;
        for (guint j = 0; j < piece->ranks->len; j++)
            node->ready_ns =
                MIN(node->ready_ns, g_array_index(piece->ranks, struct part_rank, j).ready_ns);
    }
    return all_calls;
}

void stall_add_part(GArray *nodes, const struct part *part, GStringChunk *strings)
{
    const GArray *watched = part->readings.lulls;
    if (part->pieces->len == 0 && watched->len == 0)
        return;
    struct node_lulls node = {
        .node = g_string_chunk_insert_const(strings, part->node),
        .ready_ns = part->pieces->len > 0 ? INT64_MAX : part->opened_ns,
        .stall_ns = part->readings.stall_ns ? part->readings.stall_ns : DEFAULT_STALL_NS,
        .lulls = g_array_new(false, false, sizeof(struct lull)),
        .closed = true,
    };
    bool all_calls = note_pieces(part, &node);
    g_array_append_val(nodes, node);
    if (!all_calls)
        return;

    struct lull last = last_lull(part);
    struct lull no_ranks = {.from_ns = last.to_ns,
                            .to_ns = FOR_EVER_NS,
                            .lasted = true,
                            .ended = last.waiting + last.outside + last.ended,
                            .waiter.place = LULL_NO_PLACE};
    // The watch ends a lull at a suspension. The ranks' ends show whether it went on.
    int64_t joined_ns = part->suspensions->len > 0 && last.waiting > 0 ? last.from_ns : FOR_EVER_NS;
    for (guint i = 0; i < watched->len; i++) {
        struct lull lull = lull_copy(&g_array_index(watched, struct lull, i), strings);
        if (lull.to_ns > joined_ns && !lull.lasted)
            continue;
        if (lull.to_ns > joined_ns)
            lull.from_ns = MIN(lull.from_ns, joined_ns);
        g_array_append_val(node.lulls, lull);
        last.from_ns = MAX(last.from_ns, lull.to_ns);
        no_ranks.from_ns = MAX(no_ranks.from_ns, lull.to_ns);
    }
    if (last.from_ns < last.to_ns) {
        last = lull_copy(&last, strings);
        g_array_append_val(node.lulls, last);
    }
    g_array_append_val(node.lulls, no_ranks);
}

static int most_ranks_first(const void *left, const void *right)
{
    const struct lull_call *a = &((const struct stalled_call *)left)->call;
    const struct lull_call *b = &((const struct stalled_call *)right)->call;
    return a->count != b->count ? ORDER(b->count, a->count) : strcmp(a->name, b->name);
}

static void add_call(struct stall *stall, struct stalled_call added)
{
    for (size_t i = 0; i < stall->call_count; i++) {
        struct stalled_call *call = &stall->calls[i];
        if (strcmp(call->call.name, added.call.name) != 0)
            continue;
        added.call.count += call->call.count;
        call->call.count = added.call.count;
        if (added.call.rank < call->call.rank)
            *call = added;
        return;
    }
    if (stall->call_count < STALL_MOST_CALLS)
        stall->calls[stall->call_count++] = added;
}

// Keeps the lower of two ranks, and returns the other.
static struct stalled_rank keep_lower(struct stalled_rank *kept, struct stalled_rank rank)
{
    struct stalled_rank other = *kept;
    if (!rank.node || (kept->node && kept->rank.rank <= rank.rank.rank))
        return rank;
    *kept = rank;
    return other;
}

static void add_lull(struct stall *stall, const char *node, const struct lull *lull)
{
    stall->lasted &= lull->lasted;
    stall->waiting += lull->waiting;
    stall->outside += lull->outside;
    stall->ended += lull->ended;
    for (uint32_t i = 0; i < lull->call_count; i++)
        add_call(stall, (struct stalled_call){lull->calls[i], node});
    for (uint32_t i = 0; i < lull->named_count; i++) {
        stall->outside_idle |= cpu_is_idle(lull->named[i].cpu);
        keep_lower(&stall->named[1],
                   keep_lower(&stall->named[0], (struct stalled_rank){lull->named[i], node}));
    }
    if (lull->waiting > 0)
        keep_lower(&stall->waiter, (struct stalled_rank){lull->waiter, node});
    if (lull->waiting + lull->outside == 0)
        return;

    const struct traffic *traffic = &lull->traffic;
    double seconds = (double)MAX(traffic->ns, 1) / 1e9;
    stall->traffic_known &= traffic->ns > 0;
    stall->has_rdma |= traffic->has_rdma;
    stall->rdma_bytes_per_second =
        MAX(stall->rdma_bytes_per_second, (double)traffic->rdma_bytes / seconds);
    stall->ip_bytes_per_second =
        MAX(stall->ip_bytes_per_second, (double)traffic->ip_bytes / seconds);
}

static const struct lull *lull_at(const struct node_lulls *node, int64_t time_ns)
{
    EACH(const struct lull, lull, node->lulls)
        if (lull->from_ns <= time_ns && time_ns < lull->to_ns)
            return lull;
    return NULL;
}

// The stall that begins at a time, if every node is in a lull then.
static bool stall_from(const GArray *nodes, int64_t from_ns, struct stall *stall)
{
    int64_t to_ns = FOR_EVER_NS;
    int64_t ready_ns = from_ns;
    int64_t stall_ns = 0;
    bool watched = true;
    bool closed = true;
    *stall = (struct stall){.lasted = true, .traffic_known = true};
    EACH(const struct node_lulls, node, nodes) {
        const struct lull *lull = lull_at(node, from_ns);
        if (!lull)
            return false;
        add_lull(stall, node->node, lull);
        to_ns = MIN(to_ns, lull->to_ns);
        ready_ns = MIN(ready_ns, node->ready_ns);
        stall_ns = MAX(stall_ns, node->stall_ns);
        watched &= !lull->unwatched;
        closed &= node->closed;
    }
    qsort(stall->calls, stall->call_count, sizeof *stall->calls, most_ranks_first);
    stall->ns = to_ns - from_ns;
    stall->after_ns = from_ns - ready_ns;

    // Ranks that all compute for long, and then go on, hold up nobody. Those that were not watched
    // may not have been killed at all, but have left out MPI_Finalize.
    bool harmless = stall->waiting == 0 && !stall->lasted && !stall->outside_idle;
    bool killed = stall->lasted && (watched || stall->waiting > 0);
    bool deadlocked = closed && stall->outside == 0;
    bool long_enough = deadlocked ? stall->ns >= (to_ns - ready_ns) / 100 * LEAST_DEADLOCK_PERCENT
                                  : stall->ns > stall->after_ns;
    stall->serious = !harmless && (stall->ns >= stall_ns ||
                                   (killed && stall->ns >= LEAST_STALL_NS && long_enough));
    return stall->waiting + stall->outside > 0;
}

struct edge {
    int64_t ns;
    int change;
};

static int ends_before_starts(const void *left, const void *right)
{
    const struct edge *a = left;
    const struct edge *b = right;
    return a->ns != b->ns ? ORDER(a->ns, b->ns) : a->change - b->change;
}

bool stall_find(const GArray *nodes, struct stall *stall)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(struct edge));
    for (guint i = 0; i < nodes->len; i++) {
        const GArray *lulls = g_array_index(nodes, struct node_lulls, i).lulls;
        EACH(const struct lull, lull, lulls)
            g_array_append_vals(edges, ((struct edge[]){{lull->from_ns, 1}, {lull->to_ns, -1}}), 2);
    }
    g_array_sort(edges, ends_before_starts);

    *stall = (struct stall){0};
    int64_t quiet_nodes = 0;
    for (guint i = 0; i + 1 < edges->len; i++) {
        const struct edge *edge = &g_array_index(edges, struct edge, i);
        struct stall found;
        quiet_nodes += edge->change;
        // As the nodes of a killed step end one by one, each would give one more, very short.
        bool may_win = edge[1].ns - edge->ns >= MIN(stall->ns + 1, LEAST_STALL_NS);
        if (quiet_nodes >= nodes->len && may_win && stall_from(nodes, edge->ns, &found) &&
            (found.serious != stall->serious ? found.serious : found.ns > stall->ns))
            *stall = found;
    }
    return stall->ns > 0;
}
