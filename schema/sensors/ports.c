// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/ports.h"

#include <net/if_arp.h>
#include <unistd.h>

#include "schema/abi/clock.h"
#include "schema/base/shorthand.h"
#include "schema/sensors/sysfs.h"

#define MOST_BYTES_PER_NS 1000.0

// Where a kind of port keeps each enum port_count.
struct layout {
    const char *folder;
    uint64_t bytes_per_unit;
    const char *files[PORT_ERRORS];
};

// The first that a port has. `counters` is InfiniBand's, which mlx5 fills for RoCE too; then come
// the hw_counters of EFA and bnxt_re, of irdma, and of rxe.
static const struct layout rdma_layouts[] = {
    {"counters", 4, {"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets"}},
    {"hw_counters", 1, {"tx_bytes", "rx_bytes", "tx_pkts", "rx_pkts"}},
    {"hw_counters", 1, {"ip4OutOctets", "ip4InOctets", "ip4OutPkts", "ip4InPkts"}},
    {"hw_counters", 1, {"sent_bytes", "rcvd_bytes", "sent_pkts", "rcvd_pkts"}},
};

// Omni-Path's driver fills the same files with flits.
static const struct layout omni_path_layout = {
    "counters", 8, {"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets"}};

static const struct layout interface_layout = {
    "statistics", 1, {"tx_bytes", "rx_bytes", "tx_packets", "rx_packets"}};

// Not rx_dropped or port_xmit_wait, which rise on a sound link.
static const struct {
    const char *path;
    uint64_t ceiling; // at which it stops, as InfiniBand's do; 0 for none
} error_files[] = {
    {"statistics/rx_errors", 0},
    {"statistics/tx_errors", 0},
    {"counters/symbol_error", UINT16_MAX},
    {"counters/link_error_recovery", UINT8_MAX},
    {"counters/link_downed", UINT8_MAX},
    {"counters/port_rcv_errors", UINT16_MAX},
    {"counters/port_rcv_remote_physical_errors", UINT16_MAX},
    {"counters/port_xmit_discards", UINT16_MAX},
    {"counters/local_link_integrity_errors", 15},
    {"counters/excessive_buffer_overrun_errors", 15},
    {"hw_counters/packet_seq_err", 0},
    {"hw_counters/out_of_sequence", 0},
    {"hw_counters/local_ack_timeout_err", 0},
    {"hw_counters/rx_drops", 0},
    {"hw_counters/rdma_read_wr_err", 0},
    {"hw_counters/rdma_write_wr_err", 0},
    {"hw_counters/rx_roce_errors", 0},
    {"hw_counters/tx_roce_errors", 0},
    {"hw_counters/InProtoErrors", 0},
    {"hw_counters/retry_exceeded_err", 0},
};
G_STATIC_ASSERT(G_N_ELEMENTS(error_files) == PORT_MOST_ERROR_COUNTERS);

struct found_port {
    struct port port;
    char *folder;
    char *counters;
    const struct layout *layout;
};

struct ports {
    struct sysfs sysfs; // owns its root
    GArray *found;
};

static void found_port_clear(void *data)
{
    struct found_port *found = data;
    g_free(found->folder);
    g_free(found->counters);
}

struct ports *ports_new(const char *sysfs_root)
{
    struct ports *ports = g_new(struct ports, 1);
    *ports = (struct ports){{.root = g_strdup(sysfs_root)},
                            g_array_new(false, false, sizeof(struct found_port))};
    g_array_set_clear_func(ports->found, found_port_clear);
    return ports;
}

void ports_free(struct ports *ports)
{
    g_free((char *)ports->sysfs.root);
    g_array_unref(ports->found);
    g_free(ports);
}

static void add_port(struct ports *ports, const char *name, struct port port, const char *folder,
                     const struct layout *layout)
{
    if (ports->found->len == READINGS_MOST_PORTS)
        return;
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_utf8_strncpy(port.name, valid, strlen(valid) < PORT_NAME_BYTES ? PORT_NAME_BYTES : 16);
    struct found_port found = {port, g_strdup(folder),
                               g_build_filename(folder, layout->folder, NULL), layout};
    g_array_append_val(ports->found, found);
}

static const struct layout *rdma_layout(struct ports *ports, const char *folder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rdma_layouts); i++) {
        g_autofree char *counters = g_build_filename(folder, rdma_layouts[i].folder, NULL);
        if (sysfs_number(&ports->sysfs, counters, rdma_layouts[i].files[PORT_SENT_BYTES],
                         &(uint64_t){0}))
            return &rdma_layouts[i];
    }
    return &rdma_layouts[0];
}

// udev may have renamed hfi1_0 to opap3s0, or to anything.
static bool is_omni_path(const char *class, const char *device)
{
    g_autofree char *link = g_build_filename(class, device, "device/driver", NULL);
    g_autofree char *driver = g_file_read_link(link, NULL);
    return g_str_has_prefix(driver ? basename(driver) : device, "hfi") ||
           (!driver && g_str_has_prefix(device, "opa"));
}

static void find_rdma_ports(struct ports *ports)
{
    g_autofree char *class = g_build_filename(ports->sysfs.root, "class/infiniband", NULL);
    g_autoptr(GPtrArray) devices = sysfs_list(&ports->sysfs, class);
    for (guint i = 0; i < devices->len; i++) {
        g_autofree char *parent = g_build_filename(class, devices->pdata[i], "ports", NULL);
        g_autoptr(GPtrArray) numbers = sysfs_list(&ports->sysfs, parent);
        for (guint j = 0; j < numbers->len; j++) {
            g_autofree char *folder = g_build_filename(parent, numbers->pdata[j], NULL);
            g_autofree char *name = g_build_filename(devices->pdata[i], numbers->pdata[j], NULL);
            struct sysfs_line state = sysfs_line(&ports->sysfs, folder, "state"); // "4: ACTIVE"
            struct port port = {.kind = PORT_RDMA, .active = strstr(state.text, "ACTIVE")};
            add_port(ports, name, port, folder,
                     is_omni_path(class, devices->pdata[i]) ? &omni_path_layout
                                                            : rdma_layout(ports, folder));
        }
    }
}

// A bond, a bridge or a VLAN would count the bytes of the interfaces below it again.
static bool is_stacked(struct ports *ports, const char *folder)
{
    g_autoptr(GPtrArray) files = sysfs_list(&ports->sysfs, folder);
    for (guint i = 0; i < files->len; i++)
        if (g_str_has_prefix(files->pdata[i], "lower_"))
            return true;
    return false;
}

static void find_interfaces(struct ports *ports)
{
    g_autofree char *class = g_build_filename(ports->sysfs.root, "class/net", NULL);
    g_autoptr(GPtrArray) names = sysfs_list(&ports->sysfs, class);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *folder = g_build_filename(class, names->pdata[i], NULL);
        struct sysfs_line state = sysfs_line(&ports->sysfs, folder, "operstate");
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR) || strcmp(state.text, "down") == 0 ||
            is_stacked(ports, folder))
            continue;
        uint64_t type = 0;
        sysfs_number(&ports->sysfs, folder, "type", &type);
        enum port_kind kind = type == ARPHRD_LOOPBACK     ? PORT_LOOPBACK
                              : type == ARPHRD_INFINIBAND ? PORT_IPOIB
                                                          : PORT_ETHERNET;
        add_port(ports, names->pdata[i], (struct port){.kind = kind, .active = true}, folder,
                 &interface_layout);
    }
}

// Without extended counters, InfiniBand's have 32 bits and stop at the top.
static uint64_t read_counter(struct ports *ports, const char *folder, const char *file,
                             uint64_t unit)
{
    uint64_t value = 0;
    return sysfs_number(&ports->sysfs, folder, file, &value) && value != UINT32_MAX &&
                   value < PORT_UNKNOWN / unit
               ? value * unit
               : PORT_UNKNOWN;
}

static struct port read_port(struct ports *ports, const struct found_port *found, bool whole)
{
    struct port port = found->port;
    for (enum port_count count = 0; count < PORT_ERRORS; count++) {
        bool bytes = count <= PORT_RECEIVED_BYTES;
        port.counts[count] = whole || bytes
                                 ? read_counter(ports, found->counters, found->layout->files[count],
                                                bytes ? found->layout->bytes_per_unit : 1)
                                 : PORT_UNKNOWN;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(error_files); i++) {
        bool has =
            whole && g_str_has_prefix(error_files[i].path, "stat") == (port.kind != PORT_RDMA);
        port.errors[i] =
            has ? read_counter(ports, found->folder, error_files[i].path, 1) : PORT_UNKNOWN;
    }
    return port;
}

struct port_reading ports_read(struct ports *ports, bool whole)
{
    ports->sysfs.incomplete = false;
    if (whole) {
        g_array_set_size(ports->found, 0);
        find_rdma_ports(ports);
        find_interfaces(ports);
        if (ports->sysfs.incomplete) // some would pass for all
            g_array_set_size(ports->found, 0);
    }
    GArray *read = g_array_sized_new(false, false, sizeof(struct port), ports->found->len);
    for (guint i = 0; i < ports->found->len; i++) {
        struct port port =
            read_port(ports, &g_array_index(ports->found, struct found_port, i), whole);
        g_array_append_val(read, port);
    }
    return (struct port_reading){clock_ns(CLOCK_MONOTONIC), whole && !ports->sysfs.incomplete,
                                 read};
}

void port_reading_set(struct port_reading *reading, const struct port_reading *other)
{
    g_array_ref(other->ports);
    port_reading_clear(reading);
    *reading = *other;
}

void port_reading_clear(void *reading)
{
    g_clear_pointer(&((struct port_reading *)reading)->ports, g_array_unref);
}

// Drivers refresh some counters only each second or two, hence the slack.
static uint64_t rise(uint64_t before, uint64_t after, int64_t elapsed_ns)
{
    bool known = after != PORT_UNKNOWN && before <= after &&
                 (double)(after - before) <= MOST_BYTES_PER_NS * ((double)elapsed_ns + 2e9);
    return known ? after - before : PORT_UNKNOWN;
}

static const struct port *find_port(const struct port_reading *reading, const struct port *like)
{
    EACH(const struct port, port, reading->ports)
        if (port->kind == like->kind && strcmp(port->name, like->name) == 0)
            return port;
    return NULL;
}

static void subtract_errors(const struct port *before, const struct port *after, int64_t elapsed_ns,
                            struct part_port *port, GStringChunk *strings)
{
    g_autoptr(GString) names = g_string_new(NULL);
    uint64_t sum = 0;
    bool any = false;
    bool blind = false;
    for (size_t i = 0; i < G_N_ELEMENTS(error_files); i++) {
        uint64_t errors = rise(before->errors[i], after->errors[i], elapsed_ns);
        bool rose = errors != PORT_UNKNOWN && errors > 0;
        bool saturated = error_files[i].ceiling > 0 && after->errors[i] == error_files[i].ceiling;
        blind |= saturated || (errors == PORT_UNKNOWN && before->errors[i] != PORT_UNKNOWN);
        any |= errors != PORT_UNKNOWN;
        if (!rose && !saturated)
            continue;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                               strchr(error_files[i].path, '/') + 1);
        if (rose)
            g_string_append_printf(names, " +%" G_GUINT64_FORMAT, errors);
        g_string_append(names, saturated ? PORT_SATURATED : "");
        sum += rose ? errors : 0;
    }
    port->counts[PORT_ERRORS] = sum > 0 || (any && !blind) ? sum : PORT_UNKNOWN;
    port->error_counters = g_string_chunk_insert_const(strings, names->str);
}

void ports_subtract(const struct port_reading *from, const struct port_reading *to, GArray *ports,
                    GStringChunk *strings)
{
    int64_t elapsed_ns = to->at_ns - from->at_ns;
    EACH(const struct port, after, to->ports) {
        const struct port *before = find_port(from, after);
        if (!before)
            continue;
        struct part_port port = {.name = g_string_chunk_insert_const(strings, after->name),
                                 .kind = after->kind,
                                 .active = before->active && after->active};
        for (enum port_count count = 0; count < PORT_ERRORS; count++)
            port.counts[count] = rise(before->counts[count], after->counts[count], elapsed_ns);
        subtract_errors(before, after, elapsed_ns, &port, strings);
        g_array_append_val(ports, port);
    }
}

struct traffic ports_traffic(const struct port_reading *from, const struct port_reading *to)
{
    struct traffic traffic = {.ns = to->ports->len > 0 ? to->at_ns - from->at_ns : 0};
    EACH(const struct port, after, to->ports) {
        const struct port *before = find_port(from, after);
        if (!before || !after->active)
            continue;
        traffic.has_rdma |= after->kind == PORT_RDMA;
        for (enum port_count count = 0; count <= PORT_RECEIVED_BYTES; count++) {
            uint64_t bytes = rise(before->counts[count], after->counts[count], traffic.ns);
            if (bytes == PORT_UNKNOWN)
                return (struct traffic){0};
            *(after->kind == PORT_RDMA ? &traffic.rdma_bytes : &traffic.ip_bytes) += bytes;
        }
    }
    return traffic;
}
