// SPDX-License-Identifier: GPL-2.0-or-later
// The sampled estimate, from board to summary, against the definition in exact interval arithmetic.
#include <unistd.h>

#include "schema/abi/board.h"
#include "schema/record/board_reader.h"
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

Test(lost_time, of_threads_agrees_with_exact_arithmetic)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 10; i++) {
        double length = pow(4, i);
        struct schedule schedule = schedule_random(random, (int64_t)(length * 1e9));
        schedule.is_team = true;
        schedule.node_count = 1;
        schedule.skews_ns[0] = 0;
        g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
        g_autoptr(Summary) summary = merge_parts(parts);
        struct exact exact = work_out(&schedule, 1 << 14);

        cr_assert(summary->ranks == 1 && summary->threads == schedule.rank_count);
        assert_near(summary->lost_seconds, exact.lost, 0.01 * length);
        assert_near(summary->thread_lost_seconds, summary->lost_seconds, 1e-6 * length);
        assert_near(summary->lost_share * summary->elapsed_seconds,
                    exact.lost_rank / schedule.rank_count, 0.01 * length);
        EACH(const struct culprit, culprit, summary->culprits)
            assert_near(culprit->seconds, exact.blame[(int)culprit->thread], 0.005 * length);
        schedule_clear(&schedule);
    }
}

Test(lost_time, is_unknown_for_a_pool_that_left_its_cpus_to_other_processes)
{
    struct schedule schedule = schedule_new(4, 1);
    schedule.is_team = true;
    schedule_add_round(
        &schedule, (int64_t[]){10 * NS_PER_SECOND, NS_PER_SECOND, NS_PER_SECOND, NS_PER_SECOND}, 0);
    for (int64_t cpu_seconds = 14; cpu_seconds <= 28; cpu_seconds += 14) {
        g_autoptr(Part) part = part_new();
        part->closed_ns = schedule_end_ns(&schedule);
        part->use = (struct use){USE_TOTALS, .cpu_ns = cpu_seconds * NS_PER_SECOND};
        int board = simulate_board(&schedule, 1, 0);
        board_read(board, BOARD_MOST_SLOTS, (int64_t[1]){0}, part);
        close(board);
        cr_assert(part->pieces->len == (cpu_seconds == 14) && part->unrecorded_ranks == 0);
    }
    schedule_clear(&schedule);
}

struct fine_run {
    size_t ranks;
    int64_t late_ns;
    int64_t skew_ns;
    double drift;
    bool meets;
};

// Rounds of 0.6 ms on two nodes, of which the second has the late ranks. `truth` is its lost time
// on one clock.
static struct summary *merge_fine_run(struct fine_run run, double *truth)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    struct schedule schedule = schedule_new(run.ranks, 2);
    schedule.clock_error_ns = 500000;
    for (int i = 0; i < 3000; i++) {
        int64_t work[SIMULATION_MOST_RANKS];
        for (unsigned rank = 0; rank < run.ranks; rank++)
            work[rank] = 600000 + g_rand_int_range(random, 0, 10000) + (rank == 1) * run.late_ns;
        schedule_add_round(&schedule, work, 40000);
        for (unsigned rank = 0; rank < run.ranks; rank++) // they do not all leave at once
            g_array_index(schedule.changes[rank], int64_t, 2 * i + 1) +=
                g_rand_int_range(random, 0, 20000);
    }
    *truth = work_out(&schedule, 0).lost;
    schedule.skews_ns[1] = run.skew_ns;
    schedule.drift = run.drift;
    schedule.meets = run.meets;
    g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
    schedule_clear(&schedule);
    return merge_parts(parts);
}

Test(lost_time, finer_than_the_clocks_is_found_from_meetings_and_none_is_made_up)
{
    static const struct fine_run runs[] = {
        {2, 0, 0, 0, true},           {2, 0, 300000, 0, true},       {2, 0, 5000000, 1e-4, true},
        {2, 0, -5000000, 1e-3, true}, {16, 0, 5000000, -1e-4, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        double truth = 0;
        struct fine_run run = runs[i];
        g_autoptr(Summary) balanced = merge_fine_run(run, &truth);
        cr_assert_lt(balanced->lost_fraction, 0.01, "run %zu", i);
        cr_assert_geq(balanced->margin_seconds, (double)ABS(run.skew_ns) / 1e9);
        cr_assert(run.skew_ns || balanced->margin_seconds < 40e-6);

        run.late_ns = 400000;
        g_autoptr(Summary) late = merge_fine_run(run, &truth);
        cr_assert(late->lost_seconds > 0.75 * truth && late->lost_seconds < truth,
                  "run %zu: %g of %g", i, late->lost_seconds, truth);
        const struct culprit *worst = (const struct culprit *)late->culprits->data;
        cr_assert(worst->rank == 1 && worst->seconds > 0.75 * late->lost_seconds, "run %zu: %g", i,
                  worst->seconds);
    }
}

Test(lost_time, keeps_the_stated_margin_without_meetings)
{
    g_autoptr(Summary) summary =
        merge_fine_run((struct fine_run){2, .late_ns = 400000}, &(double){0});
    cr_assert(summary->margin_seconds == 0x1p20 / 1e9 && summary->lost_seconds == 0);
}

Test(lost_time, is_put_down_to_the_function_in_which_the_holder_spent_more_than_the_others)
{
    enum { RANKS = 8, SHARED = 0x1000, SLOW = 0x2000, WAIT = 0x3000 };
    g_autofree struct spots *spots = g_new0(struct spots, RANKS);
    struct schedule schedule = schedule_new(RANKS, 2);
    int64_t work[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        bool late = rank == 5;
        work[rank] = (late ? 12 : 10) * NS_PER_SECOND;
        spots[rank] = (struct spots){SAMPLING_ON,
                                     {{0, SHARED, SHARED + 8, 7000 + 20 * rank},
                                      {0, SLOW, SLOW + 8, 2500},
                                      {0, SLOW, SLOW + 200, late ? 2500 : 500},
                                      {0, WAIT, WAIT + 8, late ? 5 : 2000}}};
    }
    schedule_add_round(&schedule, work, 0);
    schedule.spots = spots;
    g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
    g_autoptr(Summary) summary = merge_parts(parts);
    const struct blamed_place *hot = (const struct blamed_place *)summary->hot_functions->data;
    cr_assert_eq(summary->hot_functions->len, 1);
    cr_assert(hot->site.offset == SLOW + 201 && hot->seconds == 2);

    spots[2].state = SAMPLING_REFUSED;
    g_autoptr(GPtrArray) refused = simulate_parts(&schedule, 1);
    g_autoptr(Summary) without = merge_parts(refused);
    cr_assert(without->samples_refused && without->hot_functions->len == 0 &&
              without->places->len > 0);
    schedule_clear(&schedule);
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
