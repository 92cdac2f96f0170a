// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/readings_text.h"

#include <math.h>

#include "reporter/render/grid.h"
#include "schema/base/text.h"

enum { LINE_WIDTH = 80 };

char *readings_source_text(const char *source, const char *covers, bool simulated)
{
    static const char *const wordings[][2] = {
        {"node", "the whole node"},
        {"cpu", "processors only"},
        {"cpu+memory", "processors and memory only"},
        {"gpu", "GPUs only"},
        {"cpu+gpu", "processors and GPUs only"},
        {"cpu+memory+gpu", "processors, memory and GPUs only"},
    };
    const char *wording = covers ? "not the same parts of every node" : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++)
        if (g_strcmp0(covers, wordings[i][0]) == 0)
            wording = wordings[i][1];
    g_autofree char *plain = text_plain(source ? source : "");
    return g_strconcat(simulated ? "simulated" : "", simulated && plain[0] ? " " : "", plain,
                       wording ? ": " : "", wording, NULL);
}

static void write_joules(const char *before, double joules, FILE *out)
{
    g_autofree char *energy = text_energy(joules);
    fprintf(out, "%s%s", before, energy);
}

static void write_energy(const struct summary *summary, FILE *out)
{
    double coverage_percent = floor(1000 * summary->energy_coverage) / 10;
    g_autofree char *reason = summary->energy_reason ? text_plain(summary->energy_reason) : NULL;
    if (isnan(summary->energy_joules))
        fprintf(out, "  Energy: unknown%s%s", reason ? ", as " : "", reason ? reason : "");
    else
        write_joules("  Energy: ", summary->energy_joules, out);
    if (summary->energy_estimated)
        fputs(" (estimated share)", out);
    if (summary->energy_joules > 0 && summary->lost_share > 0.001)
        write_joules(", of which lost ", summary->energy_joules * summary->lost_share, out);
    if (!isnan(summary->gpu_energy_joules))
        write_joules(", in GPUs ", summary->gpu_energy_joules, out);
    if (coverage_percent < 99.9)
        fprintf(out, "; readings cover %g%% of the step", coverage_percent);
    fputs(".\n", out);
    if (isnan(summary->mean_node_watts))
        return;

    g_autofree char *source = readings_source_text(summary->energy_source, summary->energy_covers,
                                                   summary->energy_simulated);
    int columns = fprintf(out, "  Power: %.0f W a node", summary->mean_node_watts);
    if (!isnan(summary->peak_node_watts))
        columns += fprintf(out, ", peak %.0f W", summary->peak_node_watts);
    bool fits = (size_t)columns + strlen(" ().") + text_width(source) <= LINE_WIDTH;
    if (source[0])
        fprintf(out, "%s(%s)", fits ? " " : "\n    ", source);
    fputs(".\n", out);
}

void readings_write_text(const struct summary *summary, FILE *out)
{
    write_energy(summary, out);
    if (isnan(summary->ip_sent_bytes))
        return;
    fprintf(out, "  Network, node-wide: sent %s over IP", text_size(summary->ip_sent_bytes).text);
    if (!isnan(summary->rdma_sent_bytes))
        fprintf(out, " and %s over RDMA", text_size(summary->rdma_sent_bytes).text);
    if (summary->port_errors > 0)
        fprintf(out, ", with %.0f error%s", summary->port_errors,
                summary->port_errors == 1 ? "" : "s");
    fputs(".\n", out);
}

static void add_count(struct grid *grid, double count)
{
    grid_take_number(grid, isnan(count) ? g_strdup("-") : g_strdup_printf("%.0f", count));
}

void readings_write_ports(const struct summary *summary, FILE *out)
{
    if (summary->ports->len == 0)
        return;
    g_autoptr(Grid) grid = grid_new();
    static const char *const headings[] = {"Sent", "Received", "Packets", "Errors"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        grid_number(grid, "%s", headings[i]);
    grid_text(grid, "Ports (node-wide: all jobs' traffic)");
    grid_end_heading(grid);
    for (guint i = 0; i < MIN(summary->ports->len, SUMMARY_MOST_PORTS); i++) {
        const struct port_total *port = &g_array_index(summary->ports, struct port_total, i);
        g_autofree char *name = g_strdup_printf("%s on %s, %s", port->name, port->node, port->kind);
        grid_number(grid, "%s", text_size(port->sent_bytes).text);
        grid_number(grid, "%s", text_size(port->received_bytes).text);
        add_count(grid, port->sent_packets + port->received_packets);
        if (port_is_saturated(port))
            grid_number(grid, "%s", "saturated");
        else
            add_count(grid, port->errors);
        grid_text(grid, name);
    }
    fputc('\n', out);
    grid_write(grid, GRID_PLAIN, out);
}
