// SPDX-License-Identifier: GPL-2.0-or-later
// The edges of each finding's rule. The cluster tests plant each in a real job.
#include <unistd.h>

#include "reporter/model/finding.h"
#include "reporter/model/job.h"
#include "reporter/model/summary_json.h"
#include "schema/sensors/watch.h"
#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

#define SECOND NS_PER_SECOND
#define AT(seconds) (SIMULATION_START_NS + (int64_t)((seconds)*SECOND))

static struct part *parts[2];

// Four ranks on two nodes; 0 and 2 are on the first. They work for 100 s in all.
static void make_parts(int rounds, int late_rank, double late_seconds)
{
    struct schedule schedule = schedule_new(4, 2);
    for (int round = 0; round < rounds; round++) {
        int64_t work_ns[4];
        for (int rank = 0; rank < 4; rank++)
            work_ns[rank] = (int64_t)((100 + (rank == late_rank) * late_seconds) * SECOND / rounds);
        schedule_add_round(&schedule, work_ns, 0);
    }
    for (unsigned node = 0; node < 2; node++)
        parts[node] = simulate_reading(simulate_board(&schedule, 1, node), &schedule, 1, node);
    schedule_clear(&schedule);
}

static GPtrArray *encoded(int first, int last)
{
    GPtrArray *bytes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (int node = first; node <= last; node++)
        g_ptr_array_add(bytes, part_encode(parts[node], NULL));
    return bytes;
}

static void free_parts(void)
{
    for (int node = 0; node < 2; node++)
        g_clear_pointer(&parts[node], part_free);
}

// The findings, as lines of "kind: text", match a pattern. An empty one means none.
static void assert_matches(const struct summary *summary, const char *pattern)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < summary->findings->len; i++) {
        const struct finding *finding = &g_array_index(summary->findings, struct finding, i);
        g_autofree char *words = finding_text(finding);
        g_string_append_printf(text, "%s%s: %s", i ? "\n" : "", finding->kind, words);
    }
    g_autofree char *whole = g_strdup_printf("^%s%s$", pattern, pattern[0] ? ".*" : "");
    cr_assert(g_regex_match_simple(whole, text->str, 0, 0), "'%s' is not '%s'", text->str, pattern);
}

static void assert_finds(int nodes, const char *pattern)
{
    g_autoptr(GPtrArray) bytes = encoded(0, nodes - 1);
    g_autoptr(Summary) summary = merge_parts(bytes);
    assert_matches(summary, pattern);
}

TestSuite(findings, .fini = free_parts);

Test(findings, lost_time_is_told_by_its_size_and_shape)
{
    const struct {
        int rounds;
        double late_seconds;
        const char *pattern;
    } cases[] = {
        {50, 0, ""},
        {50, 8, ""},
        {50, 25, "straggler: For 25 s .20% of the step. most ranks waited for rank 3 on n1"},
        {3, 100, "straggler: "},
        {1, 25, "serial_phase: For 25 s .* in one stretch from 100 s into the run, only rank 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        make_parts(cases[i].rounds, 3, cases[i].late_seconds);
        assert_finds(2, cases[i].pattern);
        free_parts();
    }
}

Test(findings, a_finding_is_stored_as_data_and_worded_anew_when_it_is_read)
{
    make_parts(50, 3, 25);
    for (int node = 0; node < 2; node++) {
        parts[node]->cpus = 4;
        parts[node]->task_count = 4;
        parts[node]->readings.stall_ns = 300 * SECOND;
    }
    g_autoptr(GPtrArray) bytes = encoded(0, 1);
    g_autoptr(Summary) merged = merge_parts(bytes);
    g_autoptr(json_object) json = summary_to_json(merged);
    json_object *stored = json_object_array_get_idx(json_object_object_get(json, "findings"), 0);
    json_put(stored, "text", json_text("An older wording."));

    g_autoptr(Summary) read = summary_from_json(json_object_to_json_string(json));
    const struct finding *finding = &g_array_index(read->findings, struct finding, 0);
    assert_matches(read, "straggler: For 25 s .* waited for rank 3 on n1");
    cr_assert_str_eq(finding->severity, "warning");
    cr_assert_float_eq(finding->core_seconds, 3 * 25 * 2, 5, "three ranks of two CPUs waited");
}

Test(findings, one_of_a_later_release_shows_the_text_that_was_stored_with_it)
{
    g_autoptr(Summary) summary = summary_from_json(
        "{\"findings\": [{\"kind\": \"new\", \"cause\": \"new\", \"text\": \"Its words.\"}]}");
    assert_matches(summary, "new: Its words");
}

static void kill_ranks(int node, enum rank_end end, double since_seconds)
{
    GArray *ranks = g_array_index(parts[node]->pieces, struct piece, 0).ranks;
    for (guint i = 0; i < ranks->len; i++) {
        struct part_rank *rank = &g_array_index(ranks, struct part_rank, i);
        rank->end = end;
        rank->last_call = "MPI_Recv";
        rank->since_ns = AT(since_seconds);
    }
}

Test(findings, a_killed_step_needs_no_readings_but_a_lull_on_every_node_for_much_of_its_length)
{
    make_parts(10, -1, 0);
    kill_ranks(0, RANK_ENDED_WAITING, 10);
    kill_ranks(1, RANK_ENDED_WAITING, 95);
    assert_finds(2, "");
    assert_finds(1, "stall: No rank on the nodes that reported completed an MPI call in the last "
                    "90 s before the ranks were ended. Waiting: rank 0 on n0 and 1 more");
    kill_ranks(1, RANK_ENDED_WAITING, 20);
    assert_finds(2,
                 "stall: .* last 80 s .* deadlock. Waiting: rank 0 on n0 and 3 more in MPI_Recv");
    kill_ranks(1, RANK_ENDED_WAITING, 85);
    assert_finds(2, "stall: .* last 15 s .* deadlock");
    kill_ranks(1, RANK_ENDED_WORKING, 70);
    assert_finds(2, "");
    kill_ranks(1, RANK_ENDED_WORKING, 20);
    assert_finds(2, "stall: .*ended. Waiting: .* Outside MPI: rank 1 on n1.*; rank 3 on n1");

    g_array_index(parts[1]->pieces, struct piece, 0).left_out = 1 << GROUP_POINT_TO_POINT;
    assert_finds(2, "");
}

Test(findings, leaving_out_mpi_finalize_is_no_stall)
{
    make_parts(1, -1, 0);
    kill_ranks(0, RANK_ENDED_WORKING, 0);
    kill_ranks(1, RANK_ENDED_WORKING, 0);
    assert_finds(2, "");
}

static void set_lull(int node, double from_seconds, double to_seconds, uint32_t cpu_percent)
{
    struct lull lull = {AT(from_seconds),
                        AT(to_seconds),
                        .outside = 2,
                        .named_count = 1,
                        .named = {{node, LULL_NO_PLACE, {PROCESS_IN_IO, cpu_percent}}},
                        .waiter.place = LULL_NO_PLACE};
    parts[node]->readings.stall_ns = 30 * SECOND;
    g_array_set_size(parts[node]->readings.lulls, 0);
    g_array_append_val(parts[node]->readings.lulls, lull);
}

Test(findings, a_long_lull_is_a_stall_only_if_nodes_share_it_and_it_is_not_all_computing)
{
    make_parts(1, -1, 0);
    set_lull(0, 10, 50, 0);
    set_lull(1, 40, 90, 0);
    assert_finds(2, "");
    set_lull(1, 15, 90, 0);
    assert_finds(2, "stall: .* for 35 s, from 15 s into the run. .*blocked in I/O and using no "
                    "CPU.* then went on");
    set_lull(0, 10, 50, 99);
    set_lull(1, 15, 90, 99);
    assert_finds(2, "");
}

Test(findings, a_run_that_spans_steps_has_one_stall)
{
    make_parts(10, -1, 0);
    kill_ranks(0, RANK_ENDED_WORKING, 10);
    kill_ranks(1, RANK_ENDED_WAITING, 10);
    for (int node = 0; node < 2; node++) {
        parts[node]->node_index = 0;
        parts[node]->node_count = 1;
    }
    g_autoptr(GPtrArray) script_parts = encoded(0, 0);
    g_autoptr(GPtrArray) daemon_parts = encoded(1, 1);
    struct merge_step script = {STEP_BATCH, .parts = script_parts};
    struct merge_step daemon = {0, .parts = daemon_parts};
    cr_assert(merge_steps((struct merge_step *[]){&script, &daemon}, 2, bytes_loader, NULL));
    assert_matches(script.summary, "");
    assert_matches(daemon.summary, "stall: .*Waiting: rank 1 on n1 .*Outside MPI: rank 0 on n0");
    summary_free(script.summary);
    summary_free(daemon.summary);
}

static void set_ports(enum port_kind kind, double sent, double received, double rdma, bool active)
{
    for (int node = 0; node < 2; node++) {
        uint64_t rdma_bytes = isnan(rdma) ? PORT_UNKNOWN : (uint64_t)rdma;
        struct part_port ports[] = {
            {"mlx5_0/1", PORT_RDMA, active, {rdma_bytes, rdma_bytes}, ""},
            {"if0", kind, true, {(uint64_t)sent, (uint64_t)received}, ""},
        };
        g_array_set_size(parts[node]->readings.ports, 0);
        g_array_append_vals(parts[node]->readings.ports, ports, 2);
    }
}

Test(findings, tcp_is_a_slow_transport_only_beside_an_active_idle_rdma_port)
{
    const char *slow = "slow_transport: The nodes sent 10 GB over TCP/IP .if0 on n0.";
    const struct {
        double sent;
        double rdma;
        const char *pattern;
        enum port_kind kind;
        bool active;
    } cases[] = {
        {5e9, 0, slow, PORT_ETHERNET, true}, {5e9, 5.2e9, slow, PORT_IPOIB, true},
        {5e9, 1e9, "", PORT_ETHERNET, true}, {5e9, 9e9, "", PORT_IPOIB, true},
        {5e9, 0, "", PORT_ETHERNET, false},  {5e9, NAN, "", PORT_ETHERNET, true},
        {2e8, 0, "", PORT_ETHERNET, true}, // reading files
    };
    make_parts(10, -1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        set_ports(cases[i].kind, cases[i].sent, 5e9, cases[i].rdma, cases[i].active);
        assert_finds(2, cases[i].pattern);
    }
    set_ports(PORT_ETHERNET, 1e6, 1e6, 0, true);
    g_array_index(parts[1]->readings.ports, struct part_port, 0).counts[PORT_ERRORS] = 1;
    assert_finds(2, "");
}

Test(findings, a_saturated_counter_is_told_of_but_not_as_errors_that_rose)
{
    make_parts(10, -1, 0);
    struct part_port port = {
        "mlx5_0/1", PORT_RDMA, false, {[PORT_ERRORS] = PORT_UNKNOWN}, "link_downed" PORT_SATURATED};
    g_array_append_val(parts[1]->readings.ports, port);
    assert_finds(2, "slow_transport: An error counter of port mlx5_0/1 of n1 has stopped at its "
                    "maximum .link_downed saturated.");
}

Test(findings, ranks_that_may_use_all_of_a_small_node_are_oversubscribed_only_if_they_queue)
{
    make_parts(10, -1, 0);
    parts[1]->cpus = 4;
    parts[1]->readings.stall_ns = 300 * SECOND;
    parts[1]->readings.crowding = (struct crowding){4, 2, 2, .queued_percent = 5};
    assert_finds(2, "");
    parts[1]->readings.crowding.queued_percent = 60;
    assert_finds(2, "oversubscribed: On n1, 4 ranks shared the node's 2 CPUs, .* 60% of the time");
    parts[1]->readings.crowding.node_cpus = 64;
    assert_finds(2, "oversubscribed: On n1, 4 ranks were bound to 2 CPUs .* 60% of the time");
}

Test(findings, a_deadlock_that_a_suspension_splits_is_one_stall)
{
    make_parts(10, -1, 0);
    for (int node = 0; node < 2; node++) {
        struct lull lulls[] = {
            {AT(61), AT(100), .lasted = true, .waiting = 2,
             .waiter = {0, LULL_NO_PLACE, {PROCESS_STOPPED}}},
            {AT(10), AT(39), .waiting = 2, .waiter.place = LULL_NO_PLACE},
        };
        kill_ranks(node, RANK_ENDED_WAITING, 10);
        g_array_append_vals(parts[node]->readings.lulls, lulls, 2);
        g_array_append_vals(parts[node]->suspensions, &(struct interval){AT(40), AT(60)}, 1);
    }
    assert_finds(2, "stall: .* in the last 70 s before(?!.*stopped)");
}

// A board of two ranks, which the watch looks at each second.
struct watched {
    int board;
    struct watch *watch;
    int64_t gone_ns[2];
    int seconds;
};

static struct watched watch_board(void)
{
    struct schedule schedule = schedule_new(2, 1);
    struct watched watched = {
        simulate_board(&schedule, 1, 0),
        .watch = watch_new((struct board_owner){.opened_ns = AT(-1)}, 2, 30 * SECOND)};
    schedule_clear(&schedule);
    return watched;
}

static void set_rank(const struct watched *watched, uint32_t rank, enum slot_stage stage,
                     unsigned state, enum call call, uint64_t calls)
{
    g_autofree struct slot *slot = g_new(struct slot, 1);
    cr_assert_eq(pread(watched->board, slot, sizeof *slot, slot_offset(rank)), sizeof *slot);
    slot->head.stage = stage;
    slot->head.pid = 1; // a claim that must not be believed
    slot->since = state;
    slot->call = call;
    slot->anchor_ns = AT(watched->seconds);
    slot->timers[CALL_Barrier].count = calls;
    slot->timers[CALL_Test].count += 1000;
    cr_assert_eq(pwrite(watched->board, slot, sizeof *slot, slot_offset(rank)), sizeof *slot);
}

static void look(struct watched *watched)
{
    watched->seconds++;
    watch_look(watched->watch, watched->board, AT(watched->seconds), watched->gone_ns,
               &(struct port_reading){0});
}

static void assert_watch_finds(struct watched *watched, const char *pattern)
{
    parts[0] = part_new();
    parts[0]->node_count = 1;
    parts[0]->opened_ns = AT(-1);
    parts[0]->closed_ns = AT(watched->seconds);
    watch_finish(watched->watch, watched->board, parts[0]->closed_ns, &parts[0]->readings);
    assert_finds(1, pattern);
    watch_free(watched->watch);
    close(watched->board);
}

Test(findings, a_hang_in_mpi_init_is_named)
{
    struct watched watched = watch_board();
    for (uint32_t rank = 0; rank < 2; rank++)
        set_rank(&watched, rank, SLOT_STARTING, STATE_WORKING, CALL_Init, 0);
    while (watched.seconds < 20)
        look(&watched);
    assert_watch_finds(&watched,
                       "stall: .* last 20 s .* Waiting: 2 ranks in MPI_Init. Check that every");
}

Test(findings, polling_in_vain_is_no_progress_and_a_foreign_pid_gives_no_cpu_use)
{
    struct watched watched = watch_board();
    for (; watched.seconds < 200; look(&watched)) {
        set_rank(&watched, 0, SLOT_RUNNING, STATE_WAITING, CALL_Test, MIN(watched.seconds, 100));
        set_rank(&watched, 1, SLOT_RUNNING, STATE_WORKING, CALL_Test, MIN(watched.seconds, 100));
    }
    assert_watch_finds(&watched,
                       "stall: .* last 9[0-9] s .* rank 0 in MPI_Test. Outside MPI: rank 1"
                       "(?!.*CPU)");
}

Test(findings, one_rank_that_makes_calls_or_is_paused_is_enough_for_no_stall)
{
    for (int paused = 0; paused < 2; paused++) {
        struct watched watched = watch_board();
        set_rank(&watched, 0, SLOT_RUNNING, STATE_WAITING, CALL_Recv, 0);
        for (; watched.seconds < 200; look(&watched))
            set_rank(&watched, 1, SLOT_RUNNING, paused ? STATE_PAUSED : STATE_WORKING, CALL_Barrier,
                     paused ? 0 : watched.seconds / 10);
        assert_watch_finds(&watched, "");
        free_parts();
    }
}
