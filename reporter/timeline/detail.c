// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/detail.h"

#include "reporter/merge/rollup.h"
#include "reporter/merge/suspensions.h"
#include "reporter/model/place.h"
#include "schema/base/order.h"

enum { EQUAL_BINS = 2048, LEAST_PERIODS = 5 };

// How much groups of ranks must differ; instants are a sample, so their shares are less certain.
#define LEAST_EXACT_DIFFERENCE 0.01
#define LEAST_SAMPLED_DIFFERENCE 0.04

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return ORDER(a, b);
}

static struct timeline cut_bins(struct span span, const GPtrArray *slicings)
{
    GArray *edges = g_array_new(false, false, sizeof(double));
    for (int64_t i = 0; i <= EQUAL_BINS; i++) {
        double edge_ns =
            (double)(int64_t)((__int128_t)(span.to_ns - span.from_ns) * i / EQUAL_BINS);
        g_array_append_val(edges, edge_ns);
    }
    for (guint i = 0; i < slicings->len; i++) {
        const GArray *slices = ((const struct slicing *)slicings->pdata[i])->slices;
        for (guint j = 0; j < slices->len; j++)
            g_array_append_val(edges, g_array_index(slices, struct named_slice, j).end_ns);
    }
    g_array_sort(edges, by_value);

    size_t count = 0;
    for (guint i = 1; i < edges->len; i++)
        if (g_array_index(edges, double, i) > g_array_index(edges, double, count))
            g_array_index(edges, double, ++count) = g_array_index(edges, double, i);
    return (struct timeline){span.from_ns, count, (double *)g_array_free(edges, false),
                             g_new0(struct slice, count)};
}

static void add_calls(struct detail *detail, const GPtrArray *runs)
{
    for (enum event_kind kind = 0; kind < EVENT_FENCE; kind++) {
        g_autoptr(GArray) totals = g_array_new(false, false, sizeof(struct call_total));
        rollup_calls(detail->summary, runs, kind, totals);
        for (guint i = 0; i < totals->len; i++) {
            struct typed_call call = {g_array_index(totals, struct call_total, i), kind};
            g_array_append_val(detail->calls, call);
        }
    }
    g_array_sort(detail->calls, call_total_order);
}

static double size_of(const struct run *run)
{
    return run->world_size * (double)(run->ended_ns - run->ready_ns);
}

static GPtrArray *find_slicings(const GPtrArray *runs, const GArray *suspensions,
                                struct detail_plan plan)
{
    if (!plan.trace || suspensions->len == 0)
        return slicings_find(runs, plan.span, plan.trace);
    struct trace cut = *plan.trace;
    g_autoptr(GArray) events = cut.events = suspensions_cut_events(suspensions, cut.events);
    return slicings_find(runs, plan.span, &cut);
}

struct detail *detail_new(struct summary *summary, const GPtrArray *runs, struct detail_plan plan)
{
    plan.span.to_ns = MAX(plan.span.to_ns, plan.span.from_ns + 1);
    GArray *suspensions = ((const struct run *)runs->pdata[0])->suspensions;
    struct detail *detail = g_new(struct detail, 1);
    *detail = (struct detail){
        .span = plan.span,
        .suspensions = g_array_ref(suspensions),
        .slicings = find_slicings(runs, suspensions, plan),
        .classified = !plan.exact,
        .exact = plan.exact,
        .places = g_array_new(false, false, sizeof(struct blamed_place)),
        .nodes = g_hash_table_new(NULL, NULL),
        .calls = g_array_new(false, false, sizeof(struct typed_call)),
        .summary = summary,
        .runs = g_hash_table_new(g_int64_hash, g_int64_equal),
        .largest_run = runs->pdata[0],
    };
    detail->keyed_places = keyed_open(detail->places);
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        g_hash_table_insert(detail->runs, (void *)&run->id, (void *)run);
        plan.rank_count = MAX(plan.rank_count, run->world_size);
        if (size_of(run) > size_of(detail->largest_run))
            detail->largest_run = run;
    }
    const struct slicing *periods = detail->slicings->pdata[0];
    if (periods->slices->len < LEAST_PERIODS)
        periods = detail->slicings->pdata[detail->slicings->len - 1];
    detail->map = rank_map_new(plan.rank_count, plan.span,
                               plan.exact ? MAP_MOST_COLUMNS : PIECE_MOST_BANDS, periods);
    detail->bins = cut_bins(plan.span, detail->slicings);
    detail->rank_blame = g_new0(struct blame_list, detail->bins.count);
    detail->place_blame = g_new0(struct blame_list, detail->bins.count);
    if (!plan.exact)
        timeline_add_runs(&detail->bins, runs);

    add_calls(detail, runs);
    return detail;
}

void detail_free(struct detail *detail)
{
    g_array_unref(detail->suspensions);
    g_ptr_array_unref(detail->slicings);
    g_free(detail->bins.edges_ns);
    g_free(detail->bins.slices);
    g_free(detail->rank_blame);
    g_free(detail->place_blame);
    g_array_unref(detail->places);
    g_hash_table_unref(detail->nodes);
    g_array_unref(detail->calls);
    rank_map_free(detail->map);
    g_clear_pointer(&detail->groups, g_array_unref);
    keyed_close(&detail->keyed_places);
    g_hash_table_unref(detail->runs);
    g_free(detail);
}

uint32_t detail_place(struct detail *detail, const struct part_place *place)
{
    g_autofree char *key = part_place_key(place);
    guint index = keyed_index(&detail->keyed_places, key);
    struct blamed_place *described = &g_array_index(detail->places, struct blamed_place, index);
    if (!described->name)
        *described = place_describe(detail->summary, place);
    return index;
}

static void add_blame(struct blame_list *list, uint32_t key, double seconds)
{
    int least = 0;
    for (int i = 0; i < DETAIL_MOST_BLAMED; i++) {
        if (list->keys[i] == key) {
            list->seconds[i] += seconds;
            return;
        }
        if (list->seconds[i] < list->seconds[least])
            least = i;
    }
    if (seconds > list->seconds[least]) {
        list->keys[least] = key;
        list->seconds[least] = seconds;
    }
}

void detail_blame(struct detail *detail, struct span span, uint32_t rank, uint32_t place,
                  double share)
{
    const struct timeline *bins = &detail->bins;
    double from_ns = (double)(span.from_ns - bins->origin_ns);
    double to_ns = (double)(span.to_ns - bins->origin_ns);
    for (size_t i = timeline_find(bins, from_ns); i < bins->count && bins->edges_ns[i] < to_ns;
         i++) {
        double seconds = share * MAX(timeline_overlap(bins, i, from_ns, to_ns), 0);
        add_blame(&detail->rank_blame[i], rank, seconds);
        if (place != NO_PLACE)
            add_blame(&detail->place_blame[i], place, seconds);
    }
}

struct visit {
    struct detail *detail;
    const struct run *run;
    const struct piece *piece;
    double weight;
    double instant_seconds;
    uint32_t *places;           // the detail's index for each place number of the piece
    struct map_holder *holders; // for each of its ranks
};

static void visit_holder(void *context, size_t instant, const struct worker *holder, uint64_t units)
{
    const struct visit *visit = context;
    const struct run *run = visit->run;
    double step_ns = visit->instant_seconds * 1e9;
    struct span span = {run->ready_ns + (int64_t)((double)instant * step_ns),
                        run->ready_ns + (int64_t)((double)(instant + 1) * step_ns)};
    uint32_t index = piece_rank_index(visit->piece, holder->index);
    uint32_t rank = g_array_index(visit->piece->ranks, struct part_rank, index).rank;
    uint32_t *place = &visit->places[holder->place];
    if (holder->place && *place == NO_PLACE)
        *place = detail_place(visit->detail, &g_array_index(visit->piece->places, struct part_place,
                                                            holder->place - 1));
    double share = run_blame_seconds(run, units) / visit->instant_seconds;
    detail_blame(visit->detail, span, rank, *place, share * visit->weight);
    visit->holders[index].rank = rank;
    rank_map_add_holding(visit->detail->map, &visit->holders[index], span, share,
                         share * run->tallies[instant].holders);
}

static void add_piece(struct detail *detail, const struct run *run, const struct piece *piece,
                      const char *node)
{
    rank_map_add_piece(detail->map, run, piece, node, run == detail->largest_run);
    for (guint i = 0; i < piece->ranks->len; i++) {
        // A rank number that ran on several nodes, in several runs, has no one node.
        void *rank = GUINT_TO_POINTER(g_array_index(piece->ranks, struct part_rank, i).rank);
        const char *known = g_hash_table_lookup(detail->nodes, rank);
        g_hash_table_insert(detail->nodes, rank,
                            (char *)(known && strcmp(known, node) != 0 ? "" : node));
    }
    if (detail->exact)
        return;

    struct visit visit = {detail,
                          run,
                          piece,
                          run_weight(run),
                          run_instant_seconds(run),
                          g_new(uint32_t, piece->places->len + 1),
                          g_new0(struct map_holder, piece->ranks->len)};
    for (guint i = 0; i <= piece->places->len; i++)
        visit.places[i] = NO_PLACE;
    run_visit_holders(run, piece, (struct holder_visitor){visit_holder, &visit});
    g_free(visit.places);
    g_free(visit.holders);
}

void detail_add_part(struct detail *detail, const struct part *part)
{
    const char *node = summary_text(detail->summary, part->node);
    EACH(const struct piece, piece, part->pieces) {
        const struct run *run = g_hash_table_lookup(detail->runs, &piece->run);
        if (run)
            add_piece(detail, run, piece, node);
    }
}

void detail_finish(struct detail *detail)
{
    detail->groups = rank_groups_find(
        detail->map->profiles, detail->exact ? LEAST_EXACT_DIFFERENCE : LEAST_SAMPLED_DIFFERENCE);
    g_array_set_size(detail->map->profiles, 0);
    g_hash_table_remove_all(detail->runs);
    detail->largest_run = NULL;
}
