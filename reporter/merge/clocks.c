// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/clocks.h"

#include <math.h>

#include "schema/abi/meetings.h"
#include "schema/base/order.h"

// Clocks are compared in a few spells of the run, by at least this many meetings each.
enum { MOST_SPELLS = 4, LEAST_IN_SPELL = 4, LEAST_MEETINGS = 2 * LEAST_IN_SPELL };

// Before the first meeting and after the last, clocks are taken to part by at most 10 µs a second.
enum { NS_TO_DRIFT_ONE = 100 * 1000 };

// The longest tenth of the delays count as no longer than the rest: one would stand for too many.
enum { MEETINGS_AN_OUTLIER = 10 };

struct node {
    uint32_t first_rank;
    uint32_t ranks;
    int64_t count;
    GArray *meetings; // struct part_meeting
};

static void clear_node(void *node)
{
    g_array_unref(((struct node *)node)->meetings);
}

GArray *clocks_nodes_new(void)
{
    GArray *nodes = g_array_new(false, false, sizeof(struct node));
    g_array_set_clear_func(nodes, clear_node);
    return nodes;
}

size_t clocks_add_piece(GArray *nodes, const struct piece *piece)
{
    if (piece->meetings->len < LEAST_MEETINGS)
        return 0;
    struct node node = {g_array_index(piece->ranks, struct part_rank, 0).rank, piece->ranks->len,
                        piece->meeting_count, g_array_copy(piece->meetings)};
    g_array_append_val(nodes, node);
    return node.meetings->len * sizeof(struct part_meeting);
}

static int by_first_rank(const void *left, const void *right)
{
    return ORDER(((const struct node *)left)->first_rank, ((const struct node *)right)->first_rank);
}

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

static const struct part_meeting *meeting_of(const struct node *node, size_t index)
{
    return &g_array_index(node->meetings, struct part_meeting, index);
}

static void keep_only(GArray *meetings, const GArray *others)
{
    for (guint i = meetings->len; i-- > 0;) {
        bool found = false;
        EACH(const struct part_meeting, other, others)
            found |= other->number == g_array_index(meetings, struct part_meeting, i).number;
        if (!found)
            g_array_remove_index(meetings, i);
    }
}

// Leaves all nodes with the same meetings, and returns their count: 0 if they were numbered apart.
// A rank that is killed may have left one more than another.
static size_t keep_common(GArray *nodes)
{
    struct node *first = (struct node *)nodes->data;
    EACH(const struct node, node, nodes) {
        if (ABS(node->count - first->count) > 1)
            return 0;
        keep_only(first->meetings, node->meetings);
    }
    EACH(const struct node, node, nodes)
        keep_only(node->meetings, first->meetings);
    return first->meetings->len;
}

struct offsets {
    double widest_ns; // between two nodes in one spell
    double drift_ns;  // of one node from a spell to the next
    double jitter_ns; // of one node from a meeting to the next
};

// A node's offset is how much later than the first node it leaves a meeting.
static struct offsets find_offsets(const GArray *nodes, size_t count)
{
    size_t spells = MIN(count / LEAST_IN_SPELL, MOST_SPELLS);
    double least[MOST_SPELLS] = {0};
    double most[MOST_SPELLS] = {0};
    struct offsets found = {0};
    EACH(const struct node, node, nodes) {
        double offsets[MEETINGS_KEPT];
        double steps[MEETINGS_KEPT];
        for (size_t i = 0; i < count; i++) {
            offsets[i] = (double)(meeting_of(node, i)->first_left_ns -
                                  meeting_of((const struct node *)nodes->data, i)->first_left_ns);
            steps[i] = i > 0 ? fabs(offsets[i] - offsets[i - 1]) : 0;
        }
        found.jitter_ns = fmax(found.jitter_ns, median(steps, count));
        double before = NAN;
        for (size_t i = 0; i < spells; i++) {
            size_t from = i * count / spells;
            double offset = median(offsets + from, (i + 1) * count / spells - from);
            least[i] = fmin(least[i], offset);
            most[i] = fmax(most[i], offset);
            found.widest_ns = fmax(found.widest_ns, most[i] - least[i]);
            found.drift_ns = fmax(found.drift_ns, fabs(offset - before));
            before = offset;
        }
    }
    return found;
}

// Nobody leaves a meeting before all have entered it, so clocks that say otherwise differ by at
// least this much.
static int64_t proven_difference_ns(const GArray *nodes, size_t count)
{
    int64_t proven_ns = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t entered_ns = 0;
        int64_t left_ns = INT64_MAX;
        EACH(const struct node, node, nodes) {
            entered_ns = MAX(entered_ns, meeting_of(node, i)->last_entered_ns);
            left_ns = MIN(left_ns, meeting_of(node, i)->first_left_ns);
        }
        proven_ns = MAX(proven_ns, entered_ns - left_ns);
    }
    return proven_ns;
}

struct wait {
    double ns; // first, for by_value
    uint32_t ranks;
};

// All leave together, so this needs no common clock: it is how much longer half of the ranks waited
// than the last to come.
static struct delay delay_at(const GArray *nodes, size_t index, struct wait *waits)
{
    const struct node *all = (const struct node *)nodes->data;
    const struct node *last = all;
    uint64_t ranks = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const struct part_meeting *own = meeting_of(&all[i], index);
        waits[i] = (struct wait){(double)own->middle_wait_ns, all[i].ranks};
        last = own->least_wait_ns < meeting_of(last, index)->least_wait_ns ? &all[i] : last;
        ranks += all[i].ranks;
    }
    qsort(waits, nodes->len, sizeof *waits, by_value);
    const struct wait *middle = waits + nodes->len - 1;
    for (uint64_t waiting = middle->ranks; 2 * waiting < ranks; waiting += middle->ranks)
        middle--;
    const struct part_meeting *late = meeting_of(last, index);
    return (struct delay){(middle->ns - (double)late->least_wait_ns) / 1e9, last->first_rank,
                          late->last_rank, late->place};
}

static GArray *find_delays(const GArray *nodes, size_t count, double jitter_ns)
{
    struct wait *waits = g_new(struct wait, nodes->len);
    GArray *delays = g_array_new(false, false, sizeof(struct delay));
    double sorted[MEETINGS_KEPT];
    for (size_t i = 0; i < count; i++) {
        struct delay delay = delay_at(nodes, i, waits);
        sorted[i] = delay.seconds;
        g_array_append_val(delays, delay);
    }
    g_free(waits);
    qsort(sorted, count, sizeof *sorted, by_value);
    double most = sorted[count - 2 - count / MEETINGS_AN_OUTLIER];
    double doubt = (jitter_ns + (double)margin_of_reach(1)) / 1e9;
    double stands_for = (double)((const struct node *)nodes->data)->count / (double)count;
    EACH(struct delay, delay, delays)
        delay->seconds = stands_for * fmax(fmin(delay->seconds, most) - doubt, 0);
    return delays;
}

// Ranks that lack CPUs leave a meeting far apart, so the stated difference is widened only where
// it is proven false.
struct clocks clocks_compare(GArray *nodes, struct interval span, int64_t stated_ns)
{
    g_array_sort(nodes, by_first_rank);
    size_t count = keep_common(nodes);
    if (count < LEAST_MEETINGS)
        return (struct clocks){stated_ns, NULL};
    const struct node *first = (const struct node *)nodes->data;
    struct offsets offsets = find_offsets(nodes, count);
    int64_t unseen_ns = MAX(meeting_of(first, 0)->first_left_ns - span.from_ns,
                            span.to_ns - meeting_of(first, count - 1)->first_left_ns);
    double found_ns = offsets.widest_ns + offsets.drift_ns + offsets.jitter_ns +
                      (double)MAX(unseen_ns, 0) / NS_TO_DRIFT_ONE;
    int64_t proven_ns = proven_difference_ns(nodes, count);
    found_ns = fmin(found_ns, proven_ns > stated_ns ? (double)CODEC_MOST_NS : (double)stated_ns);
    return (struct clocks){MAX((int64_t)found_ns, proven_ns),
                           find_delays(nodes, count, offsets.jitter_ns)};
}
