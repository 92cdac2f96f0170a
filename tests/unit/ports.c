// SPDX-License-Identifier: GPL-2.0-or-later
// Ports on a file tree, and their way into a summary.
#include "schema/sensors/ports.h"

#include <sys/resource.h>
#include <unistd.h>

#include "reporter/merge/network.h"
#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

#define IB "class/infiniband/"

// Sets files from words such as "state=ACTIVE".
static void set_files(const char *folder, const char *settings)
{
    g_auto(GStrv) words = g_strsplit(settings, " ", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *path = g_strdup_printf("%s/%.*s", folder, (int)strcspn(*word, "="), *word);
        g_autofree char *text = g_strconcat(strchr(*word, '=') + 1, "\n", NULL);
        scratch_file(path, text);
    }
}

struct change {
    const char *folder;
    const char *before;
    const char *after;
};

// A summary of `nodes` nodes that each saw these changes.
static struct summary *summarise(const struct change *changes, size_t count, unsigned nodes)
{
    struct ports *ports = ports_new(scratch_path(""));
    struct port_reading readings[2];
    for (int time = 0; time < 2; time++) {
        for (size_t i = 0; i < count; i++)
            set_files(changes[i].folder, time ? changes[i].after : changes[i].before);
        readings[time] = ports_read(ports, true);
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (unsigned node = 0; node < nodes; node++) {
        g_autoptr(Part) part = part_new();
        part->node_index = node;
        part->node_count = nodes;
        ports_subtract(&readings[0], &readings[1], part->readings.ports, part->strings);
        g_ptr_array_add(parts, part_encode(part, NULL));
    }
    port_reading_clear(&readings[0]);
    port_reading_clear(&readings[1]);
    ports_free(ports);
    return merge_parts(parts);
}

static const struct port_total *port_named(const struct summary *summary, const char *name)
{
    for (guint i = 0; i < summary->ports->len; i++)
        if (strcmp(g_array_index(summary->ports, struct port_total, i).name, name) == 0)
            return &g_array_index(summary->ports, struct port_total, i);
    cr_assert_fail("no port %s", name);
    return NULL;
}

Test(ports, each_kind_gives_bytes_packets_and_errors_and_none_counts_twice)
{
    const struct change changes[] = {
        {IB "mlx5_0/ports/1",
         "state=ACTIVE counters/port_xmit_data=10 counters/port_rcv_data=0 "
         "counters/port_xmit_packets=0 counters/port_xmit_wait=0 counters/symbol_error=5 "
         "hw_counters/packet_seq_err=0 hw_counters/tx_bytes=0",
         "counters/port_xmit_data=1010 counters/port_rcv_data=500 counters/port_xmit_packets=7 "
         "counters/port_xmit_wait=99 counters/symbol_error=6 hw_counters/packet_seq_err=2 "
         "hw_counters/tx_bytes=4000"},
        {IB "efa_0/ports/1",
         "state=ACTIVE counters/port_xmit_data=N/A hw_counters/tx_bytes=0 hw_counters/rx_bytes=0 "
         "hw_counters/rx_pkts=0 hw_counters/rx_drops=0",
         "hw_counters/tx_bytes=300 hw_counters/rx_bytes=200 hw_counters/rx_pkts=4"},
        {IB "mlx5_1/ports/1", "state=DOWN counters/port_xmit_data=0", "state=DOWN"},
        {"class/net/eth0", "statistics/tx_bytes=0 statistics/rx_bytes=0 statistics/rx_errors=0",
         "statistics/tx_bytes=70 statistics/rx_bytes=50"},
        {"class/net/bond0", "lower_eth0= statistics/tx_bytes=0", "statistics/tx_bytes=70"},
        {"class/net", "bonding_masters=bond0", "bonding_masters=bond0"},
    };
    g_autoptr(Summary) summary = summarise(changes, G_N_ELEMENTS(changes), 1);
    const struct port_total *mlx = port_named(summary, "mlx5_0/1");
    cr_assert(mlx->sent_bytes == 4000 && mlx->received_bytes == 2000 && mlx->sent_packets == 7 &&
              isnan(mlx->received_packets));
    cr_assert_str_eq(mlx->error_counters, "symbol_error +1, packet_seq_err +2");
    cr_assert(port_named(summary, "efa_0/1")->received_packets == 4 && summary->ports->len == 3);
    cr_assert(summary->rdma_sent_bytes == 4300 && summary->rdma_received_bytes == 2200 &&
              summary->ip_sent_bytes == 70 && summary->ip_received_bytes == 50 &&
              summary->port_errors == 3);
    cr_assert_str_eq(summary->network_scope, "node");

    g_autoptr(Summary) large = summarise(changes, G_N_ELEMENTS(changes), 100);
    cr_assert(large->ports->len == SUMMARY_MOST_PORTS && large->rdma_sent_bytes == 430000);
}

Test(ports, a_count_that_is_reset_stuck_absurd_or_malformed_is_unknown_alone)
{
    const char *const changes[][2] = {
        {"900", "5"}, {"4294967000", "4294967295"}, {"0", "900000000000000000"}, {"5", "oops"}};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree char *before = g_strconcat(
            "state=ACTIVE counters/port_rcv_data=0 counters/port_xmit_data=", changes[i][0], NULL);
        g_autofree char *after =
            g_strconcat("counters/port_rcv_data=25 counters/port_xmit_data=", changes[i][1], NULL);
        g_autoptr(Summary) summary =
            summarise(&(struct change){IB "mlx4_0/ports/1", before, after}, 1, 1);
        cr_assert(isnan(summary->rdma_sent_bytes) && summary->rdma_received_bytes == 100 &&
                  isnan(summary->port_errors));
    }
}

Test(ports, a_node_with_none_has_unknown_traffic)
{
    g_autoptr(Summary) summary = summarise(NULL, 0, 1);
    cr_assert(isnan(summary->ip_sent_bytes) && isnan(summary->rdma_sent_bytes) &&
              !summary->network_scope);
}

Test(ports, an_error_counter_at_its_ceiling_is_flagged_and_not_taken_for_no_errors)
{
    const char *const counters[][2] = {
        {"symbol_error", "65535"}, {"link_downed", "255"}, {"local_link_integrity_errors", "15"}};
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
        g_autofree char *files = g_strdup_printf(
            "state=ACTIVE counters/symbol_error=255 counters/link_downed=15 counters/%s=%s",
            counters[i][0], counters[i][1]);
        g_autofree char *flag = g_strconcat(counters[i][0], " saturated", NULL);
        g_autoptr(Summary) summary =
            summarise(&(struct change){IB "mlx5_0/ports/1", files, files}, 1, 1);
        const struct port_total *port = port_named(summary, "mlx5_0/1");
        cr_assert(isnan(port->errors) && isnan(summary->port_errors));
        cr_assert_str_eq(port->error_counters, flag);
    }
    g_autoptr(Summary) summary =
        summarise(&(struct change){IB "mlx4_0/ports/1", "state=ACTIVE counters/symbol_error=65500",
                                   "counters/symbol_error=65535"},
                  1, 1);
    cr_assert_str_eq(port_named(summary, "mlx4_0/1")->error_counters, "symbol_error +35 saturated");
}

Test(ports, omni_path_counts_flits_of_eight_bytes_under_any_name)
{
    const struct change changes[] = {
        {IB "hfi1_0/ports/1", "state=ACTIVE counters/port_xmit_data=0",
         "counters/port_xmit_data=100"},
        {IB "fabric0/ports/1", "state=ACTIVE counters/port_xmit_data=0",
         "counters/port_xmit_data=10"},
    };
    scratch_file(IB "fabric0/device/vendor", "0x8086\n");
    cr_assert_eq(symlink("../../bus/pci/drivers/hfi1", scratch_path(IB "fabric0/device/driver")),
                 0);
    g_autoptr(Summary) summary = summarise(changes, G_N_ELEMENTS(changes), 1);
    cr_assert(port_named(summary, "hfi1_0/1")->sent_bytes == 800 &&
              port_named(summary, "fabric0/1")->sent_bytes == 80);
}

Test(ports, a_reading_without_descriptors_is_not_whole)
{
    set_files(IB "mlx5_0/ports/1", "state=ACTIVE counters/port_xmit_data=0");
    struct ports *ports = ports_new(scratch_path(""));
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    struct port_reading reading = ports_read(ports, true);
    setrlimit(RLIMIT_NOFILE, &limit);
    cr_assert_not(reading.whole);
    port_reading_clear(&reading);
    ports_free(ports);
}
