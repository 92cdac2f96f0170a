// SPDX-License-Identifier: GPL-2.0-or-later
// What a user reads of a step claims no more than its parts show.
#include "reporter/model/finding.h"
#include "reporter/model/summary_json.h"
#include "reporter/render/summary_text.h"
#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

#define SECOND NS_PER_SECOND
#define MILLISECOND (SECOND / 1000)

static struct schedule schedule;
static void (*alter)(struct part *part);

static struct summary *summarise(void)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (unsigned node = 0; node < schedule.node_count; node++) {
        g_autoptr(Part) part =
            simulate_reading(simulate_board(&schedule, 1, node), &schedule, 1, node);
        if (alter)
            alter(part);
        g_ptr_array_add(parts, part_encode(part, NULL));
    }
    schedule_clear(&schedule);
    return merge_parts(parts);
}

// The text, on one line and followed by the kinds of its findings, matches one pattern and not
// the other.
static void assert_reads(const struct summary *summary, const char *wanted, const char *unwanted)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, &(size_t){0});
    summary_write_text(summary, out);
    for (guint i = 0; i < summary->findings->len; i++)
        fprintf(out, "[%s]", g_array_index(summary->findings, struct finding, i).kind);
    fclose(out);
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *line = g_regex_replace(spaces, text, -1, 0, " ", 0, NULL);
    free(text);
    cr_assert(g_regex_match_simple(wanted, line, 0, 0), "no '%s' in '%s'", wanted, line);
    cr_assert_not(g_regex_match_simple(unwanted, line, G_REGEX_CASELESS, 0), "'%s' in '%s'",
                  unwanted, line);
}

static void assert_says(const char *wanted, const char *unwanted)
{
    g_autoptr(Summary) summary = summarise();
    assert_reads(summary, wanted, unwanted);
}

// The ranks in `late`, a mask, work for `late_ns` and the others for `work_ns`.
static void add_round(uint64_t late, int64_t work_ns, int64_t late_ns, int64_t transfer_ns)
{
    int64_t works_ns[SIMULATION_MOST_RANKS];
    for (unsigned rank = 0; rank < SIMULATION_MOST_RANKS; rank++)
        works_ns[rank] = late >> rank & 1 ? late_ns : work_ns;
    schedule_add_round(&schedule, works_ns, transfer_ns);
}

// Rounds in which each of the first `count` ranks is late in turn.
static void take_turns(unsigned count)
{
    for (unsigned round = 0; round < 60; round++)
        add_round(UINT64_C(1) << round % count, SECOND, 2 * SECOND, 0);
}

static void repeat(uint64_t late, int64_t work_ns, int64_t late_ns)
{
    for (int round = 0; round < 60; round++)
        add_round(late, work_ns, late_ns, 0);
}

// The first `count` ranks are on n0, and the rest on n1.
static void lay_out(unsigned count, unsigned rest)
{
    schedule = schedule_new(count + rest, 2);
    for (unsigned rank = 0; rank < count + rest; rank++)
        schedule.nodes[rank] = rank >= count;
}

Test(verdict, a_node_is_a_straggler_only_beyond_its_share_of_the_ranks)
{
    const unsigned layouts[][2] = {{5, 1}, {9, 1}, {16, 4}, {4, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        lay_out(layouts[i][0], layouts[i][1]);
        take_turns(schedule.rank_count);
        assert_says("not the same few each time.*\\[imbalance]", "straggler|--exclude");
    }
    lay_out(4, 8);
    take_turns(4);
    assert_says("ranks on node n0.*100% of the blame, with 33% of the ranks.*\\[straggler]",
                "\\[imb");
}

Test(verdict, ranks_that_are_always_late_are_not_said_to_change)
{
    schedule = schedule_new(8, 2);
    repeat(0x7, SECOND, 2 * SECOND);
    assert_says("the same ones each time, such as rank [012] on", "not the same");
    schedule = schedule_new(40, 3);
    repeat(0x7fff, SECOND, 2 * SECOND);
    assert_says("the same ones each time", "not the same");
}

Test(verdict, one_of_two_ranks_is_not_most_and_two_thirds_of_the_blame_is_little)
{
    schedule = schedule_new(2, 1);
    for (unsigned round = 0; round < 70; round++)
        add_round(round % 7 < 5 ? 1 : 2, SECOND, 2 * SECOND, 0);
    assert_says("half of the ranks waiting.*half of the ranks waited", "most ranks|straggler");
}

Test(verdict, checkpoints_are_not_called_imbalance)
{
    for (unsigned every = 10; every <= 100; every += 30) {
        schedule = schedule_new(4, 2);
        for (unsigned round = 1; round <= 100; round++)
            add_round(round % every == 0, SECOND, (1 + every / 2) * SECOND, 0);
        assert_says("while one rank worked alone.*only rank 0 on n0 worked.*\\[serial_phase]$",
                    "imbalanc|straggler|less work|binding");
    }
    schedule = schedule_new(4, 2);
    for (unsigned round = 1; round <= 100; round++)
        add_round(round == 10 ? 2 : round % 25 == 0, SECOND, (round == 10 ? 4 : 21) * SECOND, 0);
    assert_says("in 4 stretches, the first 28 s into the run, only rank 0", "straggler");

    schedule = schedule_new(4, 2);
    repeat(1, SECOND, 2 * SECOND);
    assert_says("Badly imbalanced.*waited for rank 0 .*Why is not measured.*\\[straggler]$",
                "less work|binding");
}

static double queued_share;

static void queue(struct part *part)
{
    GArray *ranks = g_array_index(part->pieces, struct piece, 0).ranks;
    for (guint i = 0; i < ranks->len; i++) {
        struct part_rank *rank = &g_array_index(ranks, struct part_rank, i);
        rank->queued_ns = (int64_t)(queued_share * (double)part_rank_running_ns(rank));
    }
}

Test(verdict, ranks_that_waited_for_cpus_are_not_called_imbalanced)
{
    alter = queue;
    queued_share = 0.5;
    schedule = schedule_new(8, 1);
    take_turns(8);
    assert_says("lost, and ranks lacked CPUs.*late ranks lacked CPUs.*\\[oversubscribed]$",
                "imbalanc|uneven");
    schedule = schedule_new(8, 1);
    repeat(1, SECOND, 2 * SECOND);
    assert_says("waited for rank 0.*lacked CPUs", "imbalanc|more to compute");
    schedule = schedule_new(8, 1);
    add_round(0, SECOND, 0, 9 * SECOND);
    assert_says("waited for a CPU 50% of the time.*\\[communication_bound]", "messages");

    queued_share = 0.01;
    schedule = schedule_new(8, 1);
    take_turns(8);
    assert_says("Badly imbalanced.*\\[imbalance]$", "CPUs");
}

static void write_files(struct part *part)
{
    GArray *calls = g_array_index(part->pieces, struct piece, 0).calls;
    for (guint i = 0; i < calls->len; i++)
        if (g_array_index(calls, struct part_call, i).ns > 0)
            g_array_index(calls, struct part_call, i).name = "MPI_File_write_all";
}

Test(verdict, writing_a_file_together_is_not_blamed_on_messages)
{
    alter = write_files;
    schedule = schedule_new(4, 2);
    add_round(0, SECOND, 0, 9 * SECOND);
    assert_says("all ranks are in MPI-IO.*look at the file system", "messages");
}

static void crowd(struct part *part)
{
    part->readings.crowding = (struct crowding){7, 2, 2, .queued_percent = 40};
}

Test(verdict, heeds_load_balance)
{
    const char *praise = "well balanced|little (time|imbalance)";
    schedule = schedule_new(7, 2);
    repeat(0x7, SECOND, MILLISECOND);
    assert_says("Unevenly loaded.*a rank worked 57% as long as the busiest", praise);
    schedule = schedule_new(6, 2);
    repeat(0x1, SECOND, MILLISECOND);
    assert_says("Unevenly loaded", praise);

    alter = crowd;
    schedule = schedule_new(7, 1);
    repeat(0x7, SECOND, MILLISECOND);
    assert_says("Short of CPUs, and uneven", praise);
    alter = NULL;

    // The margin is 1 ms.
    schedule = schedule_new(4, 2);
    schedule.clock_error_ns = MILLISECOND / 2;
    for (int round = 0; round < 2000; round++)
        add_round(1, MILLISECOND / 20, MILLISECOND / 2, MILLISECOND / 2);
    assert_says("Unevenly loaded.*Lost 0", praise);

    // The idle ranks change.
    schedule = schedule_new(7, 2);
    for (unsigned round = 0; round < 70; round++)
        add_round((0x387 << round % 7) >> 7, SECOND, MILLISECOND, 0);
    assert_says("Much waiting in MPI", praise);

    schedule = schedule_new(7, 2);
    repeat(0, SECOND, 0);
    assert_says("Well balanced", "\\[");
}

static struct summary *deadlock(int64_t work_ns, int64_t stuck_ns)
{
    schedule = schedule_new(4, 2);
    schedule.killed = true;
    add_round(0, work_ns, 0, stuck_ns);
    return summarise();
}

Test(verdict, a_deadlock_is_lost_time)
{
    const int seconds[][2] = {{1, 99}, {80, 20}, {3600, 200}, {86400, 36000}};
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
        g_autoptr(Summary) summary = deadlock(seconds[i][0] * SECOND, seconds[i][1] * SECOND);
        double share = seconds[i][1] / summary->elapsed_seconds;
        assert_near(summary->lost_share, share, 0.001);
        assert_near(summary->lost_fraction, share, 0.001);
        assert_near(summary->deadlock_seconds, summary->lost_seconds, 0);
        assert_near(summary->communication_seconds, 0, 0);
        assert_reads(summary, "Hung: all ranks waited.*stuck in MPI", "imbalanc|communication_b");
    }
    g_autoptr(Summary) healthy = deadlock(5 * SECOND, SECOND / 2);
    cr_assert_eq(healthy->lost_seconds, 0);
}

// As 0.2 and 0.3 stored it.
static struct summary *stored_stall(double communication_seconds, const char *words)
{
    g_autofree char *json = g_strdup_printf(
        "{'status': 'complete', 'nodes': 2, 'ranks': 4, 'elapsed_seconds': 1000, "
        "'communication_seconds': %g, 'lost_seconds': 0, 'lost_fraction': 0, 'lost_share': 0, "
        "'lost_rank_seconds': 0, 'lost_timeline': [0, 0], 'communication_timeline': [80, 100], "
        "'findings': [{'kind': 'stall', 'text': 'No rank completed an MPI call %s'}]}",
        communication_seconds, words);
    return summary_from_json(json);
}

Test(verdict, so_is_one_that_an_older_release_stored)
{
    const char *hung = "in the last 10 min before the ranks were ended. Waiting: rank 0";
    g_autoptr(Summary) alone = stored_stall(612, hung);
    assert_near(alone->lost_share, 0.612, 1e-9);
    assert_reads(alone, "Hung", "imbalanc");

    g_autoptr(Summary) mixed = stored_stall(900, hung);
    g_autoptr(json_object) json = summary_to_json(mixed);
    g_autoptr(Summary) again = summary_from_json(json_object_to_json_string(json));
    assert_near(again->lost_share, 0.6, 1e-9);
    assert_near(again->communication_seconds, 300, 1e-9);
    assert_near(g_array_index(again->lost_timeline, double, 0), 20, 0);

    g_autoptr(Summary) passed = stored_stall(900, "for 10 min, from 5 s into the run.");
    cr_assert_eq(passed->lost_share, 0);
}

static enum obstacle obstacle;

static void obstruct(struct part *part)
{
    if (part->node_index == 1 && obstacle != OBSTACLE_NONE)
        strcpy(part->obstacles.names[obstacle], "solver");
}

static void obstruct_one_node(struct part *part)
{
    obstruct(part);
    g_array_set_size(part->pieces, part->node_index == 0);
}

static void obstruct_all(struct part *part)
{
    obstruct(part);
    g_array_set_size(part->pieces, 0);
}

static void obstruct_later(struct part *part)
{
    obstruct(part);
    part->closed_ns += 30 * SECOND;
}

Test(verdict, a_step_that_is_not_wholly_measured_says_why)
{
    const struct {
        void (*alter)(struct part *part);
        enum obstacle obstacle;
        const char *wanted;
    } cases[] = {
        {obstruct_all, OBSTACLE_NONE, "Not measured: no MPI program ran"},
        {obstruct_all, OBSTACLE_PRELOAD_REPLACED, "Not measured: solver [^.]*LD_PRELOAD"},
        {obstruct_all, OBSTACLE_UNKNOWN_MPI, "Not measured: solver [^.]*ABI"},
        {obstruct_all, OBSTACLE_ROOM - 1, "Not measured: solver [^.]*newer workviz"},
        {obstruct, OBSTACLE_SPAWNED,
         "Partial, so lost time is unknown: solver [^.]*MPI_Comm_spawn"},
        {obstruct_one_node, OBSTACLE_STATIC, "2 of 4 ranks were recorded; solver [^.]*statically"},
        {obstruct_later, OBSTACLE_STATIC, "could not be measured.*For 30 s .*statically.*\\[unm"},
        {obstruct, OBSTACLE_STATIC, "Well balanced"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        alter = cases[i].alter;
        obstacle = cases[i].obstacle;
        schedule = schedule_new(4, 2);
        repeat(0, SECOND, 0);
        assert_says(cases[i].wanted, i + 1 < G_N_ELEMENTS(cases) ? "well balanced" : "solver");
    }
}

static void lack_time(struct part *part)
{
    part->readings.energy.lack = LACK_TIME;
}

Test(verdict, says_why_energy_is_unknown_and_names_no_source_that_it_lacks)
{
    alter = lack_time;
    schedule = schedule_new(2, 1);
    add_round(0, MILLISECOND, 0, 0);
    g_autoptr(Summary) summary = summarise();
    assert_reads(summary, "Energy: unknown, as the step was too short for the sensors\\.", "Power");

    summary->energy_joules = summary->mean_node_watts = 300;
    assert_reads(summary, "Power: 300 W a node\\.", "\\(\\)|Energy: unknown");
    summary->energy_simulated = true;
    assert_reads(summary, "Power: 300 W a node \\(simulated\\)\\.", "Energy: unknown");
}
