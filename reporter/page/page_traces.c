// SPDX-License-Identifier: GPL-2.0-or-later
// Chooses the ranks whose events go into the page, and thins them to fit.
#include "reporter/merge/suspensions.h"
#include "reporter/page/page_data.h"
#include "reporter/timeline/call_tree.h"
#include "schema/base/order.h"

enum {
    MOST_RANKS = 32,
    NOTABLE_CULPRITS = 3,
    MOST_NODES = 1000,
    MOST_EVENTS = 40 * 1000,
    EVENT_BYTES = 18, // about
};

static void choose(GPtrArray *chosen, const GArray *traces, double rank)
{
    EACH(struct rank_trace, trace, traces) {
        if (trace->rank == rank) {
            if (!g_ptr_array_find(chosen, trace, NULL))
                g_ptr_array_add(chosen, trace);
            return;
        }
    }
}

// The worst culprit, each group's representative, more culprits, and then the lowest ranks.
static GPtrArray *choose_ranks(const struct profile *profile, guint *notable)
{
    GPtrArray *chosen = g_ptr_array_new();
    const GArray *traces = profile->traces;
    const GArray *culprits = profile->summary->culprits;
    const GArray *groups = profile->detail ? profile->detail->groups : NULL;
    if (culprits->len > 0)
        choose(chosen, traces, g_array_index(culprits, struct culprit, 0).rank);
    for (guint i = 0; groups && i < groups->len; i++)
        choose(chosen, traces, g_array_index(groups, struct rank_group, i).representative.rank);
    for (guint i = 1; i < MIN(culprits->len, NOTABLE_CULPRITS); i++)
        choose(chosen, traces, g_array_index(culprits, struct culprit, i).rank);
    *notable = MAX(chosen->len, 1);
    for (guint i = 0; i < traces->len && chosen->len < MOST_RANKS; i++)
        if (!g_ptr_array_find(chosen, &g_array_index(traces, struct rank_trace, i), NULL))
            g_ptr_array_add(chosen, &g_array_index(traces, struct rank_trace, i));
    return chosen;
}

static int longest_first(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return ORDER(b, a);
}

// At most `most` of the lengths are over the result. Frees them.
static int64_t cut_off(GArray *lengths_ns, size_t most)
{
    int64_t length_ns = -1;
    if (lengths_ns->len > most) {
        g_array_sort(lengths_ns, longest_first);
        length_ns = g_array_index(lengths_ns, int64_t, most);
    }
    g_array_unref(lengths_ns);
    return length_ns;
}

// Returns the page's index for each node, or -1 for one that is left out. Adds to `*bytes`.
static GArray *write_nodes(const struct trace *trace, const GArray *nodes, json_object *object,
                           size_t *bytes)
{
    GArray *lengths_ns = g_array_new(false, false, sizeof(int64_t));
    for (guint i = 0; i < nodes->len; i++)
        g_array_append_val(lengths_ns, g_array_index(nodes, struct tree_node, i).ns);
    int64_t too_short_ns = cut_off(lengths_ns, MOST_NODES);

    GArray *indexes = g_array_new(false, false, sizeof(int));
    json_object *list = json_object_new_array();
    EACH(const struct tree_node, node, nodes) {
        const struct trace_name *name = trace_name_at(trace, node->name);
        int parent = node->parent == NO_PARENT ? -1 : g_array_index(indexes, int, node->parent);
        bool kept = node->ns > too_short_ns && (parent >= 0 || node->parent == NO_PARENT);
        g_array_append_vals(indexes, &(int){kept ? (int)json_object_array_length(list) : -1}, 1);
        if (!kept)
            continue;
        json_object *item = json_object_new_object();
        json_put(item, "parent", json_number(parent));
        json_put(item, "name", json_name(name->text));
        json_put(item, "type", json_number(event_type_of(name)));
        json_put(item, "count", json_number((double)node->count));
        json_put(item, "ns", json_number((double)node->ns));
        *bytes += strlen(json_object_to_json_string(item));
        json_append(list, item);
    }
    json_put(object, "paths", json_number(nodes->len));
    json_put(object, "nodes", list);
    return indexes;
}

static int64_t length_at(const struct trace *trace, guint index)
{
    const struct trace_event *event = trace_event_at(trace, index);
    return event->end_ns - event->begin_ns;
}

// Keeps the longest events, which include their parents. Returns about how many bytes it added.
static size_t write_trace(const struct trace *trace, int64_t origin_ns, size_t most_bytes,
                          json_object *object)
{
    size_t bytes = 0;
    g_auto(CallTree) tree = call_tree_of(trace);
    g_autoptr(GArray) indexes = write_nodes(trace, tree.nodes, object, &bytes);
    GArray *lengths_ns = g_array_new(false, false, sizeof(int64_t));
    for (guint i = 0; i < trace->events->len; i++)
        g_array_append_vals(lengths_ns, &(int64_t){length_at(trace, i)}, 1);
    size_t room = (most_bytes - MIN(bytes, most_bytes / 2)) / EVENT_BYTES;
    int64_t too_short_ns = cut_off(lengths_ns, MIN(room, MOST_EVENTS));

    GString *events = g_string_new(NULL);
    for (guint i = 0; i < trace->events->len; i++) {
        int64_t begin_ns = trace_event_at(trace, i)->begin_ns;
        int node = g_array_index(indexes, int, g_array_index(tree.node_of, uint32_t, i));
        if (node < 0 || length_at(trace, i) <= too_short_ns)
            continue;
        numbers_add(events, node);
        numbers_add(events, begin_ns - origin_ns);
        numbers_add(events, length_at(trace, i));
        origin_ns = begin_ns;
    }
    bytes += events->len;
    json_put(object, "events", numbers_take(events));
    return bytes;
}

json_object *page_traces(const struct profile *profile, size_t most_bytes, GError **error)
{
    guint notable = 0;
    g_autoptr(GPtrArray) chosen = choose_ranks(profile, &notable);
    g_autoptr(json_object) list = json_object_new_array();
    size_t used = 0;
    for (guint i = 0; i < chosen->len && used < most_bytes; i++) {
        const struct rank_trace *known = chosen->pdata[i];
        size_t room = (most_bytes - used) / (i < notable ? notable - i : 1);
        if (i >= notable && room < MIN(known->event_count, MOST_EVENTS) * EVENT_BYTES)
            break;
        g_autoptr(Trace) loaded = NULL;
        const struct trace *trace = rank_trace_open(known, &loaded, error);
        if (!trace)
            return NULL;
        json_object *object = json_append(list, json_object_new_object());
        json_put(object, "rank", json_number(known->rank));
        json_put(object, "node", json_name(known->node));
        json_put(object, "recorded", json_number((double)known->event_count));
        json_put(object, "dropped", json_number((double)known->dropped));
        struct trace cut = *trace;
        g_autoptr(GArray) events =
            profile->detail && profile->detail->suspensions->len > 0
                ? suspensions_cut_events(profile->detail->suspensions, trace->events)
                : g_array_ref(trace->events);
        cut.events = events;
        used += write_trace(&cut, profile->from_ns, room, object);
    }
    return g_steal_pointer(&list);
}
