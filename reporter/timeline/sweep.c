// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/sweep.h"

#include "schema/base/order.h"

// A change is its time, with its kind in the two lowest bits.
enum { WORK_BEGINS, HOLD_BEGINS, HOLD_ENDS, WORK_ENDS, KIND_BITS = 2 };

// A stretch of lost time with the same number of holders.
struct loss {
    struct span span;
    uint32_t holders;
};

static void add_span(GArray *changes, struct span span, int begins, int ends)
{
    const int64_t both[] = {span.from_ns << KIND_BITS | begins, span.to_ns << KIND_BITS | ends};
    g_array_append_vals(changes, both, 2);
}

static GArray *list_changes(const GArray *ranks)
{
    GArray *changes = g_array_new(false, false, sizeof(int64_t));
    EACH(const struct rank_intervals, intervals, ranks) {
        for (guint j = 0; j < intervals->works->len; j++)
            add_span(changes, g_array_index(intervals->works, struct span, j), WORK_BEGINS,
                     WORK_ENDS);
        for (guint j = 0; j < intervals->holds->len; j++)
            add_span(changes, g_array_index(intervals->holds, struct hold, j).span, HOLD_BEGINS,
                     HOLD_ENDS);
    }
    g_array_sort(changes, order_times);
    return changes;
}

// Returns the struct loss of the run, in order.
static GArray *split_time(const GArray *ranks, struct run *run, struct detail *detail)
{
    g_autoptr(GArray) changes = list_changes(ranks);
    g_array_append_vals(changes, &(int64_t){run->ended_ns << KIND_BITS}, 1);
    GArray *losses = g_array_new(false, false, sizeof(struct loss));
    struct run_split split = {0};
    struct instant_tally tally = {0};
    int64_t from_ns = run->ready_ns;
    for (guint i = 0; i < changes->len; i++) {
        int64_t change = g_array_index(changes, int64_t, i);
        struct loss stretch = {{from_ns, change >> KIND_BITS}, tally.holders};
        if (stretch.span.to_ns > from_ns) {
            enum moment_class kind = moment_class_of(tally, run->world_size);
            double seconds = (double)(stretch.span.to_ns - from_ns) / 1e9;
            split.seconds[kind] += seconds;
            if (kind == MOMENT_LOST) {
                split.lost_rank_seconds += seconds * (run->world_size - tally.workers);
                g_array_append_val(losses, stretch);
            }
            if (detail)
                timeline_add_spell(&detail->bins, (double)(from_ns - detail->span.from_ns),
                                   (double)(stretch.span.to_ns - detail->span.from_ns), tally,
                                   run->world_size, 1);
            from_ns = stretch.span.to_ns;
        }
        int kind = (int)(change & ((1 << KIND_BITS) - 1));
        tally.workers += (uint32_t)((kind == WORK_BEGINS) - (kind == WORK_ENDS));
        tally.holders += (uint32_t)((kind == HOLD_BEGINS) - (kind == HOLD_ENDS));
    }
    run_know_split(run, &split);
    return losses;
}

struct place_total {
    double seconds;
    uint32_t in_detail;
};

// A hold begins and ends at changes, so each loss is wholly inside it or outside.
static double blame_rank(const struct rank_intervals *intervals, const GArray *losses,
                         const GArray *places, struct place_total *totals, struct detail *detail)
{
    double rank_seconds = 0;
    struct map_holder holder = {.rank = intervals->rank.rank};
    guint next = 0;
    EACH(const struct hold, hold, intervals->holds) {
        struct place_total *total = &totals[hold->place];
        for (; next < losses->len; next++) {
            const struct loss *loss = &g_array_index(losses, struct loss, next);
            if (loss->span.from_ns >= hold->span.to_ns)
                break;
            if (loss->span.from_ns < hold->span.from_ns)
                continue;
            if (detail && total->seconds == 0)
                total->in_detail =
                    detail_place(detail, &g_array_index(places, struct part_place, hold->place));
            double seconds = (double)(loss->span.to_ns - loss->span.from_ns) / 1e9 / loss->holders;
            total->seconds += seconds;
            rank_seconds += seconds;
            if (!detail)
                continue;
            detail_blame(detail, loss->span, intervals->rank.rank, total->in_detail,
                         1.0 / loss->holders);
            rank_map_add_holding(detail->map, &holder, loss->span, 1.0 / loss->holders, 1);
        }
    }
    return rank_seconds;
}

void sweep(const GArray *ranks, const GArray *places, struct run *run, struct detail *detail)
{
    g_autoptr(GArray) losses = split_time(ranks, run, detail);
    struct place_total *totals = g_new0(struct place_total, places->len);
    EACH(const struct rank_intervals, intervals, ranks)
        run_know_rank(run, intervals->rank.rank,
                      blame_rank(intervals, losses, places, totals, detail));
    for (guint i = 0; i < places->len; i++)
        run_know_place(run, &g_array_index(places, struct part_place, i), totals[i].seconds);
    g_free(totals);
    if (detail) {
        timeline_add_startup(&detail->bins, run, 1);
        detail->classified = true;
    }
}
