// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/probe.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "reporter/top/live_board.h"
#include "schema/abi/clock.h"
#include "schema/base/order.h"
#include "schema/sensors/watts_file.h"

#define OWN_SAMPLE_SECONDS 0.55
#define PORT_PATIENCE_NS (NS_PER_SECOND / 2)

// The search for new boards reads every process's environment, and is kept to this part of a core.
enum { PERIODS_PER_SEARCH_TIME = 200, PORT_POLL_MICROSECONDS = 2000 };

struct probe {
    const struct config *config;
    uint32_t job_id;
    bool reads_sensors; // as no workviz-node tells the power
    struct meters *meters;
    struct port_reading first_ports;
    struct port_reading last_ports;
    GHashTable *boards; // struct live_board, by path
    int64_t search_due_ns;
};

struct probe *probe_new(struct config *config, uint32_t job_id)
{
    struct probe *probe = g_new(struct probe, 1);
    bool reads_sensors = config->node.publish_watts
                             ? !watts_file_read(config->node.run_dir, &(struct power){0})
                             : getuid() == 0;
    config->node.sample_seconds = reads_sensors ? OWN_SAMPLE_SECONDS : 60;
    *probe = (struct probe){
        config,
        job_id,
        reads_sensors,
        meters_start(config, reads_sensors, NULL),
        .boards = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, live_board_close),
    };
    return probe;
}

void probe_free(struct probe *probe)
{
    meters_stop(probe->meters);
    port_reading_clear(&probe->first_ports);
    port_reading_clear(&probe->last_ports);
    g_hash_table_unref(probe->boards);
    g_free(probe);
}

// Zeroed if the ports do not answer in time.
static struct port_reading fresh_ports(struct probe *probe)
{
    struct port_reading fresh = {0};
    int64_t asked_ns = clock_ns(CLOCK_MONOTONIC);
    meters_poke_ports(probe->meters);
    while (!fresh.ports && clock_ns(CLOCK_MONOTONIC) - asked_ns < PORT_PATIENCE_NS) {
        g_usleep(PORT_POLL_MICROSECONDS);
        struct meter_batch batch = meters_take(probe->meters);
        for (guint i = 0; batch.ports && i < batch.ports->len; i++) {
            const struct port_reading *reading =
                &g_array_index(batch.ports, struct port_reading, i);
            if (reading->whole && reading->at_ns >= asked_ns)
                port_reading_set(&fresh, reading);
        }
        meter_batch_clear(&batch);
    }
    return fresh;
}

static void add_ports(struct probe *probe, struct snapshot *snapshot)
{
    struct port_reading fresh = fresh_ports(probe);
    if (!fresh.ports)
        return;
    if (!probe->first_ports.ports) {
        port_reading_set(&probe->first_ports, &fresh);
        port_reading_set(&probe->last_ports, &fresh);
    }
    g_autoptr(GArray) totals = g_array_new(false, false, sizeof(struct part_port));
    ports_subtract(&probe->first_ports, &fresh, totals, snapshot->strings);
    ports_subtract(&probe->last_ports, &fresh, snapshot->ports, snapshot->strings);
    g_array_set_size(snapshot->ports, MIN(snapshot->ports->len, SNAPSHOT_MOST_PORTS));
    EACH(struct part_port, port, snapshot->ports) {
        EACH(const struct part_port, total, totals)
            if (total->name == port->name)
                port->counts[PORT_ERRORS] = total->counts[PORT_ERRORS];
    }
    snapshot->interval_ns = fresh.at_ns - probe->last_ports.at_ns;
    port_reading_set(&probe->last_ports, &fresh);
    port_reading_clear(&fresh);
}

static void add_power(const struct probe *probe, struct snapshot *snapshot)
{
    struct power power = meters_power(probe->meters);
    if ((!probe->reads_sensors && !watts_file_read(probe->config->node.run_dir, &power)) ||
        isnan(power.watts))
        return;
    snapshot->deciwatts = (uint32_t)MIN(10 * power.watts + 0.5, UINT32_MAX);
    snapshot->source = g_string_chunk_insert(snapshot->strings, power.source);
    snapshot->covers = power.covers;
    snapshot->simulated = power.simulated;
}

static gboolean is_gone(void *path, void *board, void *unused)
{
    (void)path;
    (void)unused;
    return live_board_is_gone(board);
}

// Without a site's configuration, the run directory is not known.
static void find_boards(struct probe *probe)
{
    const struct config *config = probe->config;
    int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    g_autoptr(GHashTable) paths =
        live_board_paths(probe->job_id, config->cluster ? config->node.run_dir : NULL);
    g_autoptr(GList) list = g_hash_table_get_keys(paths);
    for (const GList *path = list; path; path = path->next) {
        struct live_board *board = g_hash_table_contains(probe->boards, path->data)
                                       ? NULL
                                       : live_board_open(path->data, config);
        if (board)
            g_hash_table_insert(probe->boards, g_strdup(path->data), board);
    }
    probe->search_due_ns = clock_ns(CLOCK_MONOTONIC) +
                           PERIODS_PER_SEARCH_TIME * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
}

static int most_ranks_first(const void *left, const void *right)
{
    const struct board_state *a = left;
    const struct board_state *b = right;
    int64_t more =
        (int64_t)(b->lull.waiting + b->lull.outside) - (a->lull.waiting + a->lull.outside);
    return more ? ORDER(more, 0) : ORDER(b->step_id, a->step_id);
}

static void add_boards(struct probe *probe, struct snapshot *snapshot)
{
    if (g_hash_table_foreach_remove(probe->boards, is_gone, NULL) > 0 ||
        clock_ns(CLOCK_MONOTONIC) >= probe->search_due_ns)
        find_boards(probe);
    g_autoptr(GList) boards = g_hash_table_get_values(probe->boards);
    for (const GList *board = boards; board; board = board->next) {
        guint count = g_array_set_size(snapshot->boards, snapshot->boards->len + 1)->len;
        live_board_read(board->data, &probe->last_ports,
                        &g_array_index(snapshot->boards, struct board_state, count - 1));
    }
    g_array_sort(snapshot->boards, most_ranks_first);
    g_array_set_size(snapshot->boards, MIN(snapshot->boards->len, SNAPSHOT_MOST_BOARDS));
}

struct snapshot *probe_take(struct probe *probe)
{
    struct snapshot *snapshot = snapshot_new();
    g_autofree char *node = g_utf8_make_valid(probe->config->node.name, -1);
    snapshot->node = g_string_chunk_insert(snapshot->strings, node);
    snapshot->stall_ns = (int64_t)(probe->config->node.stall_seconds * 1e9);
    add_ports(probe, snapshot);
    add_power(probe, snapshot);
    if (probe->job_id)
        add_boards(probe, snapshot);
    return snapshot;
}

// The end of the job must not show in its accounting as a step that failed.
static void leave(int number)
{
    (void)number;
    _exit(EXIT_SUCCESS);
}

void probe_serve(struct probe *probe)
{
    const char *index = g_getenv("SLURM_PROCID");
    char requests[256];
    (void)signal(SIGTERM, leave);
    (void)signal(SIGPIPE, leave);
    // Requests that have piled up get one answer.
    while (read(STDIN_FILENO, requests, sizeof requests) > 0) {
        g_autoptr(Snapshot) snapshot = probe_take(probe);
        g_autofree char *lines =
            snapshot_to_lines(snapshot, index ? (uint32_t)strtoul(index, NULL, 10) : 0);
        if (fputs(lines, stdout) < 0 || fflush(stdout) != 0)
            return;
    }
}
