// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/summary_json.h"
#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

static char *merged_text(GPtrArray *parts)
{
    g_autoptr(Summary) summary = merge_parts(parts);
    g_autoptr(json_object) json = summary_to_json(summary);
    return g_strdup_printf("%a %s", summary->lost_seconds, json_object_to_json_string(json));
}

// Loses one second in two, to rank 1.
static struct schedule late_rank(unsigned nodes, int64_t after_ns)
{
    struct schedule schedule = schedule_new(4, nodes);
    int64_t second = NS_PER_SECOND;
    schedule.ready_ns += after_ns;
    schedule_add_round(&schedule, (int64_t[]){second, 2 * second, second, second}, 0);
    return schedule;
}

static void change_part(GPtrArray *parts, guint index, void (*change)(struct part *))
{
    g_autoptr(Part) part = bytes_loader.load(NULL, parts->pdata[index], NULL);
    change(part);
    g_bytes_unref(parts->pdata[index]);
    parts->pdata[index] = part_encode(part, NULL);
}

static GPtrArray *two_parts(void)
{
    struct schedule schedule = late_rank(2, 0);
    GPtrArray *parts = simulate_parts(&schedule, 1);
    schedule_clear(&schedule);
    return parts;
}

static void assert_partial(GPtrArray *parts, const char *reason)
{
    g_autoptr(Summary) summary = merge_parts(parts);
    cr_assert_eq(summary->status, STATUS_PARTIAL);
    cr_assert_str_eq(summary->reason, reason);
    cr_assert(isnan(summary->lost_seconds) && isnan(summary->mpi_calls) &&
              summary->culprits->len == 0);
}

Test(merge, gives_one_result_in_any_order)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 20; i++) {
        struct schedule schedule = schedule_random(random, NS_PER_SECOND << i);
        g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
        g_autofree char *first = merged_text(parts);
        for (int shuffle = 0; shuffle < 4; shuffle++) {
            g_ptr_array_add(parts, g_ptr_array_steal_index(
                                       parts, g_rand_int_range(random, 0, (int)parts->len)));
            g_autofree char *again = merged_text(parts);
            cr_assert_str_eq(again, first);
        }
        g_ptr_array_add(parts, g_bytes_ref(parts->pdata[0]));
        g_autofree char *with_duplicate = merged_text(parts);
        cr_assert_str_eq(with_duplicate, first);
        schedule_clear(&schedule);
    }
}

Test(merge, a_summary_reads_back_from_its_json)
{
    g_autoptr(GPtrArray) parts = two_parts();
    g_autoptr(Summary) summary = merge_parts(parts);
    g_autoptr(json_object) written = summary_to_json(summary);
    g_autoptr(Summary) read = summary_from_json(json_object_to_json_string(written));
    g_autoptr(json_object) rewritten = summary_to_json(read);
    cr_assert_str_eq(json_object_to_json_string(rewritten), json_object_to_json_string(written));
    cr_assert_str_eq(g_array_index(read->places, struct blamed_place, 0).name,
                     "before MPI_Barrier at simulated+0x11");
    cr_assert(isnan(read->energy_joules));
    cr_assert_null(summary_from_json("[1"));
}

Test(merge, a_missing_node_makes_it_partial)
{
    g_autoptr(GPtrArray) parts = two_parts();
    g_ptr_array_remove_index(parts, 1);
    assert_partial(parts, "1 of 2 nodes reported");
}

static void lose_ranks(struct part *part)
{
    g_array_set_size(part->pieces, 0);
}

Test(merge, missing_ranks_make_it_partial)
{
    g_autoptr(GPtrArray) parts = two_parts();
    change_part(parts, 1, lose_ranks);
    assert_partial(parts, "2 of 4 ranks were recorded");
}

static void repeat_rank_zero(struct part *part)
{
    g_array_index(g_array_index(part->pieces, struct piece, 0).ranks, struct part_rank, 0).rank = 0;
}

Test(merge, a_rank_seen_twice_makes_it_partial)
{
    g_autoptr(GPtrArray) parts = two_parts();
    change_part(parts, 1, repeat_rank_zero);
    assert_partial(parts, "the ranks of several runs could not be told apart");
}

static void distrust_clock(struct part *part)
{
    part->clock_error_ns = NS_PER_SECOND;
}

Test(merge, clocks_beyond_every_margin_make_it_partial)
{
    g_autoptr(GPtrArray) parts = two_parts();
    change_part(parts, 1, distrust_clock);
    assert_partial(parts, "the nodes' clocks are too far apart");
}

static void add_energy(struct part *part)
{
    part->readings.energy =
        (struct part_energy){"rapl", .node_microjoules = 240000000, .step_microjoules = 120000000};
}

Test(merge, energy_is_known_only_when_every_node_has_a_reading)
{
    g_autoptr(GPtrArray) parts = two_parts();
    change_part(parts, 0, add_energy);
    g_autoptr(Summary) half = merge_parts(parts);
    cr_assert(isnan(half->energy_joules) && isnan(half->mean_node_watts));

    change_part(parts, 1, add_energy);
    g_autoptr(Summary) whole = merge_parts(parts);
    assert_near(whole->energy_joules, 240, 1e-9);
    assert_near(whole->mean_node_watts, 100, 1e-9);
}

Test(merge, runs_one_after_another_add_up)
{
    struct schedule runs[] = {late_rank(2, 0), late_rank(2, 3 * NS_PER_SECOND)};
    g_autoptr(GPtrArray) parts = simulate_parts(runs, 2);
    g_autoptr(Summary) summary = merge_parts(parts);
    cr_assert(summary->runs == 2 && summary->ranks == 4);
    assert_near(summary->lost_seconds, 2, 0.01);
    assert_near(g_array_index(summary->culprits, struct culprit, 0).seconds, 2, 0.01);
    schedule_clear(&runs[0]);
    schedule_clear(&runs[1]);
}

Test(merge, runs_side_by_side_share_the_wall_time)
{
    struct schedule runs[] = {late_rank(2, 0), late_rank(2, 0)};
    runs[1].launch = 7;
    g_autoptr(GPtrArray) parts = simulate_parts(runs, 2);
    g_autoptr(Summary) summary = merge_parts(parts);
    cr_assert(summary->runs == 2 && summary->ranks == 8);
    assert_near(summary->lost_seconds, 1, 0.01);
    assert_near(summary->lost_rank_seconds, 6, 0.05);
    schedule_clear(&runs[0]);
    schedule_clear(&runs[1]);
}

// What srun starts when its --mpi does not suit the program: each task is a world of its own.
enum { TASKS_A_NODE = 128 };

static struct part *load_lone_tasks(void *node_count, void *handle, GError **error)
{
    (void)error;
    struct part *part = part_new();
    part->node_index = GPOINTER_TO_UINT(handle);
    part->node_count = GPOINTER_TO_UINT(node_count);
    part->opened_ns = SIMULATION_START_NS;
    part->closed_ns = part->opened_ns + 100 * NS_PER_SECOND;
    part->readings.energy =
        (struct part_energy){"rapl", .node_microjoules = 1000000, .step_microjoules = 1000000};
    for (unsigned task = 0; task < TASKS_A_NODE; task++) {
        struct piece *piece = part_add_piece(part);
        struct part_rank rank = {.last_call = "",
                                 .begun_ns = part->opened_ns,
                                 .ready_ns = part->opened_ns,
                                 .ended_ns = part->closed_ns};
        struct part_call call = {"MPI_Barrier", 3, 0};
        g_array_append_val(piece->ranks, rank);
        g_array_append_val(piece->calls, call);
        piece->run = scramble(part->node_index * TASKS_A_NODE + task);
        piece->world_size = 1;
        piece->level = LEVEL_FINEST;
    }
    return part;
}

static struct summary *merge_lone_tasks(unsigned node_count)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (unsigned node = 0; node < node_count; node++)
        g_ptr_array_add(parts, GUINT_TO_POINTER(node));
    struct merge_step step = {.parts = parts};
    cr_assert(merge_steps(&(struct merge_step *){&step}, 1,
                          (struct part_loader){load_lone_tasks, GUINT_TO_POINTER(node_count)},
                          NULL));
    cr_assert_eq(step.outcome, MERGE_SETTLED);
    return step.summary;
}

Test(merge, tens_of_thousands_of_runs_add_up)
{
    g_autoptr(Summary) summary = merge_lone_tasks(200);
    cr_assert_eq(summary->status, STATUS_COMPLETE);
    cr_assert(summary->runs == 25600 && summary->ranks == 25600 && summary->mpi_calls == 3 * 25600);
    assert_near(summary->communication_seconds, 100, 1e-6);
}

Test(merge, too_many_runs_make_it_partial_and_keep_its_energy)
{
    g_autoptr(Summary) summary = merge_lone_tasks(1000);
    cr_assert_eq(summary->status, STATUS_PARTIAL);
    cr_assert(g_str_has_prefix(summary->reason, "too many runs"));
    cr_assert(isnan(summary->runs) && isnan(summary->ranks) && isnan(summary->lost_seconds));
    assert_near(summary->energy_joules, 1000, 1e-9);
}
