// SPDX-License-Identifier: GPL-2.0-or-later
// A step that was suspended gives the figures that it would have given otherwise.
#include "reporter/model/finding.h"
#include "reporter/timeline/detail.h"
#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

#define SECOND NS_PER_SECOND

// Ten rounds of 10 s, in the last 4 s of which three ranks wait for rank 3.
static struct schedule late_rank(void)
{
    struct schedule schedule = schedule_new(4, 2);
    for (int round = 0; round < 10; round++)
        schedule_add_round(&schedule, (int64_t[]){6 * SECOND, 6 * SECOND, 6 * SECOND, 10 * SECOND},
                           0);
    return schedule;
}

static struct part *part_of(const struct schedule *schedule, unsigned node)
{
    return simulate_reading(simulate_board(schedule, 1, node), schedule, 1, node);
}

static struct summary *merge_two(struct part *first, struct part *second)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(parts, part_encode(first, NULL));
    g_ptr_array_add(parts, part_encode(second, NULL));
    part_free(first);
    part_free(second);
    return merge_parts(parts);
}

static struct summary *summarise(struct schedule *schedule)
{
    struct summary *summary = merge_two(part_of(schedule, 0), part_of(schedule, 1));
    schedule_clear(schedule);
    return summary;
}

static void assert_alike(const struct summary *got, const struct summary *plain)
{
    cr_assert_eq(got->status, STATUS_COMPLETE, "%s", got->reason);
    assert_near(got->start_time, plain->start_time, 0);
    assert_near(got->elapsed_seconds, plain->elapsed_seconds, 1e-6);
    assert_near(got->lost_seconds, plain->lost_seconds, 0.5);
    assert_near(got->productive_seconds, plain->productive_seconds, 0.5);
    assert_near(got->lost_share, plain->lost_share, 0.005);
    assert_near(got->load_balance, plain->load_balance, 1e-6);
    assert_near(got->parallel_efficiency, plain->parallel_efficiency, 1e-6);
    assert_near(g_array_index(got->calls, struct call_total, 0).seconds,
                g_array_index(plain->calls, struct call_total, 0).seconds, 1e-6);
    for (guint i = 0; i < SUMMARY_SLICES; i++)
        assert_near(g_array_index(got->lost_timeline, double, i),
                    g_array_index(plain->lost_timeline, double, i), 15);
    cr_assert_eq(got->findings->len, 1);
    cr_assert_str_eq(g_array_index(got->findings, struct finding, 0).kind, "straggler");
}

Test(suspension, changes_nothing_whatever_the_ranks_were_doing_and_however_often)
{
    struct schedule schedule = late_rank();
    g_autoptr(Summary) plain = summarise(&schedule);
    assert_near(plain->lost_seconds, 40, 0.2);
    cr_assert_eq(plain->suspended_seconds, 0);

    const double starts[][3] = {{3}, {28}, {8, 123, 299}};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        int count = 0;
        schedule = late_rank();
        for (; count < 3 && starts[i][count] > 0; count++)
            schedule_suspend(&schedule, (int64_t)starts[i][count] * SECOND, 100 * SECOND);
        g_autoptr(Summary) got = summarise(&schedule);
        assert_alike(got, plain);
        assert_near(got->suspended_seconds, 100 * count, 1e-6);
    }
}

Test(suspension, runs_from_the_first_nodes_stop_but_is_none_while_a_node_goes_on)
{
    struct schedule schedule = late_rank();
    schedule_suspend(&schedule, 28 * SECOND, 100 * SECOND);
    struct part *later = part_of(&schedule, 1);
    g_array_index(later->suspensions, struct interval, 0).from_ns += SECOND;
    g_autoptr(Summary) both = merge_two(part_of(&schedule, 0), later);
    assert_near(both->suspended_seconds, 100, 1e-6);

    struct part *stopped = part_of(&schedule, 1);
    schedule.suspension_count = 0;
    g_autoptr(Summary) one = merge_two(part_of(&schedule, 0), stopped);
    cr_assert_eq(one->suspended_seconds, 0);
    assert_near(one->lost_seconds, 140, 0.5);
    schedule_clear(&schedule);
}

Test(suspension, that_leaves_too_few_samples_makes_the_step_partial)
{
    struct schedule schedule = late_rank();
    schedule_suspend(&schedule, 28 * SECOND, 100000 * SECOND);
    g_autoptr(Summary) summary = summarise(&schedule);
    cr_assert(summary->status == STATUS_PARTIAL && isnan(summary->lost_seconds));
    cr_assert_not_null(strstr(summary->reason, "suspended for so long"));
    assert_near(summary->elapsed_seconds, 100.4, 1e-6);
}

// The node draws 300 W, and 100 W for another job while this one is suspended.
static struct part *with_energy(struct part *part)
{
    int64_t running_ns = part->closed_ns - part->opened_ns - 100 * SECOND;
    uint64_t microjoules = (uint64_t)running_ns * 300 / 1000;
    struct part_energy *energy = &part->readings.energy;
    *energy = (struct part_energy){"rapl",
                                   .node_microjoules = microjoules,
                                   .step_microjoules = microjoules,
                                   .covers = COVERS_CPU,
                                   .covered_ns = running_ns,
                                   .bin_ns = 2 * SECOND,
                                   .bin_count = 101};
    for (uint32_t bin = 0; bin < energy->bin_count; bin++)
        energy->deciwatts[bin] = bin > 14 && bin < 64 ? 1000 : 3000;
    return part;
}

Test(suspension, is_not_in_the_power_or_its_coverage)
{
    struct schedule schedule = late_rank();
    schedule_suspend(&schedule, 28 * SECOND, 100 * SECOND);
    g_autoptr(Summary) summary =
        merge_two(with_energy(part_of(&schedule, 0)), with_energy(part_of(&schedule, 1)));
    schedule_clear(&schedule);
    assert_near(summary->mean_node_watts, 300, 0.01);
    assert_near(summary->energy_coverage, 1, 0);
    cr_assert_eq(summary->watts_timeline->len, SUMMARY_SLICES);
    for (guint i = 0; i < SUMMARY_SLICES; i++)
        assert_near(g_array_index(summary->watts_timeline, double, i), 300, 0);
}

Test(suspension, is_no_stall_and_does_not_cut_one_short)
{
    for (int deadlock_seconds = 0; deadlock_seconds <= 50; deadlock_seconds += 50) {
        struct schedule schedule = late_rank();
        schedule_add_round(&schedule, (int64_t[4]){0}, deadlock_seconds * SECOND + SECOND / 2);
        schedule.killed = true;
        schedule_suspend(&schedule, 100 * SECOND + SECOND / 4, 400 * SECOND);
        g_autoptr(Summary) summary = summarise(&schedule);
        assert_near(summary->deadlock_seconds, deadlock_seconds, deadlock_seconds / 50.0);
        cr_assert_eq(summary_has_finding(summary, "stall"), deadlock_seconds > 0);
    }
}

static void check_detail(struct merge_step *step, const GPtrArray *runs, int64_t from_ns,
                         int64_t to_ns)
{
    struct detail *detail =
        detail_new(step->summary, runs, (struct detail_plan){.span = {from_ns, to_ns}});
    for (guint i = 0; i < step->parts->len; i++) {
        g_autoptr(Part) part = bytes_loader.load(NULL, step->parts->pdata[i], NULL);
        detail_add_part(detail, part);
    }
    detail_finish(detail);
    const struct rank_map *map = detail->map;
    for (uint32_t rank = 0; rank < 4; rank++) {
        double seconds = 0;
        for (uint32_t column = 0; column < map->column_count; column++)
            seconds += map->cells[rank * map->column_count + column].working_ns / 1e9;
        assert_near(seconds, rank == 3 ? 100 : 60, 2);
    }
    detail_free(detail);
}

Test(suspension, is_cut_out_of_the_map_of_ranks)
{
    struct schedule schedule = late_rank();
    schedule_suspend(&schedule, 28 * SECOND, 100 * SECOND);
    g_autoptr(GPtrArray) parts = simulate_parts(&schedule, 1);
    struct merge_step step = {.parts = parts, .inspect = check_detail};
    cr_assert(merge_steps((struct merge_step *[]){&step}, 1, bytes_loader, NULL));
    cr_assert_eq(step.summary->status, STATUS_COMPLETE);
    summary_free(step.summary);
    schedule_clear(&schedule);
}
