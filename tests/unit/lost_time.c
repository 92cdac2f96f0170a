// SPDX-License-Identifier: GPL-2.0-or-later
// The sampled estimate, from board to summary, against the definition in exact interval arithmetic.
#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

struct edge {
    int64_t time;
    unsigned rank;
    int working;
    int holding;
};

struct exact {
    double lost;
    double communication;
    double unresolved;
    double lost_rank;
    double blame[SIMULATION_MOST_RANKS];
};

static int by_time(const void *left, const void *right)
{
    const struct edge *a = left;
    const struct edge *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

static GArray *edges_of(const struct schedule *schedule, int64_t margin)
{
    g_assert(schedule->node_count > 0);
    GArray *edges = g_array_new(false, false, sizeof(struct edge));
    for (unsigned rank = 0; rank < schedule->rank_count; rank++) {
        const int64_t *changes = (const int64_t *)schedule->changes[rank]->data;
        int64_t skew = schedule->skews_ns[rank % schedule->node_count];
        for (guint i = 0; i < schedule->changes[rank]->len; i += 2) {
            int64_t from = (i ? changes[i - 1] : schedule->ready_ns) + skew;
            int64_t to = changes[i] + skew;
            struct edge four[] = {{from, rank, 1, 0},
                                  {to, rank, -1, 0},
                                  {from + margin, rank, 0, 1},
                                  {to - margin, rank, 0, -1}};
            g_array_append_vals(edges, four, to - from > 2 * margin ? 4 : 2);
        }
    }
    g_array_sort(edges, by_time);
    return edges;
}

static struct exact work_out(const struct schedule *schedule, int64_t margin)
{
    int64_t latest_skew = INT64_MIN;
    for (unsigned node = 0; node < schedule->node_count; node++)
        latest_skew = MAX(latest_skew, schedule->skews_ns[node]);
    g_autoptr(GArray) edges = edges_of(schedule, margin);
    g_array_append_val(edges, ((struct edge){.time = schedule_end_ns(schedule) + latest_skew}));

    struct exact exact = {0};
    int ranks = (int)schedule->rank_count;
    int holds[SIMULATION_MOST_RANKS] = {0};
    int working = 0;
    int holding = 0;
    int64_t time = schedule->ready_ns + latest_skew;
    for (guint i = 0; i < edges->len; i++) {
        const struct edge *edge = &g_array_index(edges, struct edge, i);
        double seconds = (double)MAX(edge->time - time, 0) / 1e9;
        time = MAX(time, edge->time);
        if (working == 0) {
            exact.communication += seconds;
        } else if (2 * (ranks - working) >= ranks && holding == 0) {
            exact.unresolved += seconds;
        } else if (2 * (ranks - working) >= ranks) {
            exact.lost += seconds;
            exact.lost_rank += seconds * (ranks - working);
            for (int rank = 0; rank < ranks; rank++)
                exact.blame[rank] += seconds * holds[rank] / holding;
        }
        working += edge->working;
        holding += edge->holding;
        holds[edge->rank] += edge->holding;
    }
    return exact;
}

static int64_t expected_margin(const struct schedule *schedule)
{
    int64_t margin = 1 << 14;
    while (schedule->node_count > 1 && margin < 2 * schedule->clock_error_ns)
        margin *= 2;
    return margin;
}

Test(lost_time, agrees_with_exact_arithmetic_from_a_second_to_a_week)
{
    enum { CASES = 80 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    double total_error = 0;
    double total_lost = 0;
    for (int i = 0; i < CASES; i++) {
        double length = pow(7 * 86400, (double)i / (CASES - 1));
        struct schedule schedule = schedule_random(random, (int64_t)(length * 1e9));
        g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
        g_autoptr(Summary) summary = merge_parts(parts);
        struct exact exact = work_out(&schedule, expected_margin(&schedule));

        double tolerance = 0.01 * length;
        cr_assert_eq(summary->status, STATUS_COMPLETE, "%s", summary->reason);
        assert_near(summary->margin_seconds, (double)expected_margin(&schedule) / 1e9, 1e-12);
        assert_near(summary->lost_seconds, exact.lost, tolerance);
        assert_near(summary->communication_seconds, exact.communication, tolerance);
        assert_near(summary->unresolved_seconds, exact.unresolved, tolerance);
        assert_near(summary->lost_rank_seconds / schedule.rank_count,
                    exact.lost_rank / schedule.rank_count, tolerance);
        for (guint j = 0; j < summary->culprits->len; j++) {
            const struct culprit *culprit = &g_array_index(summary->culprits, struct culprit, j);
            assert_near(culprit->seconds, exact.blame[(int)culprit->rank], tolerance / 2);
        }
        double placed = 0;
        for (guint j = 0; j < summary->places->len; j++)
            placed += g_array_index(summary->places, struct blamed_place, j).seconds;
        assert_near(placed, summary->lost_seconds, 1e-6 * length);

        total_error += (summary->lost_seconds - exact.lost) / length;
        total_lost += exact.lost / length;
        schedule_clear(&schedule);
    }
    cr_assert_gt(total_lost / CASES, 0.2, "the schedules must lose time for this to show anything");
    assert_near(total_error / CASES, 0, 0.0005);
}

Test(lost_time, is_nil_for_a_balanced_program_on_skewed_clocks)
{
    for (int64_t work = 20000; work < 20000000; work *= 3) {
        struct schedule schedule = schedule_new(4, 2);
        schedule.clock_error_ns = 500000;
        schedule.skews_ns[0] = -500000;
        schedule.skews_ns[1] = 500000;
        for (int i = 0; i < 2000; i++)
            schedule_add_round(&schedule, (int64_t[]){work, work, work, work}, work * 3 / 2);
        g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
        g_autoptr(Summary) summary = merge_parts(parts);
        cr_assert_eq(summary->lost_seconds, 0);
        cr_assert_gt(summary->unresolved_seconds, 0);
        schedule_clear(&schedule);
    }
}

Test(lost_time, sees_a_moving_straggler_that_load_balance_cannot)
{
    struct schedule schedule = schedule_new(4, 1);
    for (int i = 0; i < 40; i++) {
        int64_t work[] = {100000000, 100000000, 100000000, 100000000};
        work[i % 4] *= 2;
        schedule_add_round(&schedule, work, 0);
    }
    g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
    g_autoptr(Summary) summary = merge_parts(parts);
    assert_near(summary->lost_seconds, 4, 0.03);
    assert_near(summary->lost_fraction, 4 / 8.4, 0.005);
    assert_near(summary->lost_share, 3 / 8.4, 0.005);
    assert_near(summary->load_balance, 1, 1e-9);
    assert_near(summary->parallel_efficiency, 5.0 / 8, 1e-9);
    cr_assert_eq(summary->mpi_calls, 4 * 41);
    schedule_clear(&schedule);
}
