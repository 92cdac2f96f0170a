// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/gauges.h"

#include "reporter/render/readings_text.h"
#include "schema/base/text.h"

// With more nodes than this, ports of one name are added up.
enum { HISTORY = 60, MOST_NODES_APART = 4, NAME_WIDTH = 18, FIGURES_WIDTH = 60 };

struct history {
    size_t count;
    double values[HISTORY];
};

struct port_gauge {
    char *name;
    enum port_kind kind;
    unsigned nodes; // that have it, at this refresh
    unsigned active;
    double sent; // bytes a second
    double received;
    double errors;
    bool saturated; // one of its error counters
    struct history history;
};

struct gauges {
    unsigned nodes;
    unsigned nodes_with_power;
    double watts;
    double most_watts;
    char *source;
    struct history history;
    GHashTable *ports; // struct port_gauge, by name
};

static void free_port(void *port)
{
    g_free(((struct port_gauge *)port)->name);
    g_free(port);
}

struct gauges *gauges_new(void)
{
    struct gauges *gauges = g_new0(struct gauges, 1);
    gauges->ports = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_port);
    return gauges;
}

void gauges_free(struct gauges *gauges)
{
    g_hash_table_unref(gauges->ports);
    g_free(gauges->source);
    g_free(gauges);
}

static void remember(struct history *history, double value)
{
    if (history->count == HISTORY)
        memmove(history->values, history->values + 1, --history->count * sizeof value);
    if (history->count > 0 || !isnan(value))
        history->values[history->count++] = value;
}

static void update_power(struct gauges *gauges, const GPtrArray *snapshots)
{
    g_autoptr(GString) sources = g_string_new(NULL);
    const char *covers = NULL;
    bool simulated = false;
    gauges->nodes_with_power = 0;
    gauges->watts = gauges->most_watts = 0;
    EACH_POINTER(const struct snapshot, snapshot, snapshots) {
        if (!snapshot || !snapshot->deciwatts)
            continue;
        gauges->nodes_with_power++;
        gauges->watts += snapshot->deciwatts / 10.0;
        gauges->most_watts = fmax(gauges->most_watts, snapshot->deciwatts / 10.0);
        if (!strstr(sources->str, snapshot->source))
            g_string_append_printf(sources, "%s%s", sources->len ? "+" : "", snapshot->source);
        covers = !covers || covers == covers_name(snapshot->covers) ? covers_name(snapshot->covers)
                                                                    : "mixed";
        simulated |= snapshot->simulated;
    }
    g_free(gauges->source);
    gauges->source = readings_source_text(sources->str, covers, simulated);
    remember(&gauges->history, gauges->nodes_with_power == gauges->nodes ? gauges->watts : NAN);
}

static void add_port(struct gauges *gauges, const struct snapshot *snapshot,
                     const struct part_port *port)
{
    bool apart = gauges->nodes > 1 && gauges->nodes <= MOST_NODES_APART;
    g_autofree char *name =
        g_strconcat(apart ? snapshot->node : "", apart ? " " : "", port->name, NULL);
    struct port_gauge *gauge = g_hash_table_lookup(gauges->ports, name);
    if (!gauge) {
        gauge = g_new0(struct port_gauge, 1);
        gauge->name = g_steal_pointer(&name);
        g_hash_table_insert(gauges->ports, gauge->name, gauge);
    }
    double seconds = snapshot->interval_ns > 0 ? (double)snapshot->interval_ns / 1e9 : NAN;
    gauge->kind = port->kind;
    gauge->nodes++;
    gauge->active += port->active;
    gauge->sent += port_count(port, PORT_SENT_BYTES) / seconds;
    gauge->received += port_count(port, PORT_RECEIVED_BYTES) / seconds;
    gauge->errors += port_count(port, PORT_ERRORS);
    gauge->saturated =
        (gauge->nodes > 1 && gauge->saturated) || strstr(port->error_counters, PORT_SATURATED);
}

void gauges_update(struct gauges *gauges, const GPtrArray *snapshots)
{
    gauges->nodes = snapshots->len;
    update_power(gauges, snapshots);

    g_autoptr(GList) known = g_hash_table_get_values(gauges->ports);
    for (const GList *item = known; item; item = item->next) {
        struct port_gauge *port = item->data;
        *port = (struct port_gauge){port->name, .history = port->history};
    }
    EACH_POINTER(const struct snapshot, snapshot, snapshots) {
        for (guint j = 0; snapshot && j < snapshot->ports->len; j++)
            add_port(gauges, snapshot, &g_array_index(snapshot->ports, struct part_port, j));
    }
    g_autoptr(GList) ports = g_hash_table_get_values(gauges->ports);
    for (const GList *item = ports; item; item = item->next) {
        struct port_gauge *port = item->data;
        remember(&port->history, port->sent + port->received);
        if (port->nodes == 0)
            g_hash_table_remove(gauges->ports, port->name);
    }
}

static void draw_power(const struct gauges *gauges, struct frame *frame)
{
    if (gauges->nodes_with_power == 0) {
        frame_add(frame, STYLE_PLAIN, "Power  unknown");
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Power  %.0f W", gauges->watts);
    if (gauges->nodes_with_power < gauges->nodes)
        g_string_append_printf(text, " on %u of %u nodes", gauges->nodes_with_power, gauges->nodes);
    if (gauges->nodes_with_power > 1)
        g_string_append_printf(text, ", %.0f W a node, at most %.0f W",
                               gauges->watts / gauges->nodes_with_power, gauges->most_watts);
    size_t room = frame->width > text->len + 2 ? frame->width - text->len - 2 : 0;
    g_autofree char *history =
        frame_sparkline(frame, gauges->history.values, gauges->history.count, room);
    frame_add(frame, STYLE_PLAIN, "%s  %s", text->str, history);
    frame_wrap(frame, STYLE_PLAIN, "       ", gauges->source);
}

static int by_kind_and_name(const void *left, const void *right)
{
    const struct port_gauge *a = left;
    const struct port_gauge *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strverscmp(a->name, b->name);
}

static void draw_port(const struct port_gauge *port, int name_width, struct frame *frame)
{
    size_t used = FIGURES_WIDTH - NAME_WIDTH + (size_t)name_width;
    g_autofree char *history = frame_sparkline(frame, port->history.values, port->history.count,
                                               frame->width > used ? frame->width - used : 0);
    g_autofree char *errors = port->saturated       ? g_strdup("full")
                              : isnan(port->errors) ? g_strdup("-")
                                                    : g_strdup_printf("%.0f", port->errors);
    frame_add(frame, port->errors > 0 || port->saturated ? STYLE_WARNING : STYLE_PLAIN,
              "%-*s %-8s %10s %11s %7s  %s", name_width, port->name, port_kind_name(port->kind),
              text_size(port->sent).text, text_size(port->received).text, errors,
              port->active ? history : "down");
}

void gauges_draw(const struct gauges *gauges, struct frame *frame)
{
    draw_power(gauges, frame);
    frame_add(frame, STYLE_PLAIN, "%s", "");
    g_autoptr(GList) ports = g_list_sort(g_hash_table_get_values(gauges->ports), by_kind_and_name);
    int name_width = NAME_WIDTH;
    for (const GList *port = ports; port; port = port->next)
        name_width = MAX(name_width, (int)text_width(((struct port_gauge *)port->data)->name));
    frame_add(frame, STYLE_HEADING, "%-*s %-8s %10s %11s %7s  %s", name_width,
              gauges->nodes > MOST_NODES_APART ? "Port (all nodes)" : "Port (node-wide)", "Kind",
              "Sent/s", "Received/s", "Errors", "History");
    for (const GList *port = ports; port; port = port->next)
        draw_port(port->data, name_width, frame);
    if (!ports)
        frame_add(frame, STYLE_PLAIN, "No port could be read.");
}
