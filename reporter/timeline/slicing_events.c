// SPDX-License-Identifier: GPL-2.0-or-later
// Finds a program's iterations and phases in one rank's events.
#include <math.h>

#include "reporter/timeline/call_tree.h"
#include "reporter/timeline/slicing.h"

enum { LEAST_REPEATS = 3, MOST_PHASE_DEPTH = 4, BURSTS_APART = 50 };

#define LEAST_REGULARITY 0.4
// An iteration mostly has several messages, so they mark it only if little else does.
#define MESSAGE_WEIGHT 0.001

// Gaps are counted in events, not in time, so that a stall does not hide the pattern.
struct recurrence {
    guint first; // 1 + the event's index
    guint last;
    double squared_gaps;
};

// The node that recurs regularly through most of the trace and takes the most time, or NO_PARENT.
static uint32_t find_marker(const struct trace *trace, const struct call_tree *tree)
{
    struct recurrence *all = g_new0(struct recurrence, tree->nodes->len);
    for (guint i = 1; i <= tree->node_of->len; i++) {
        struct recurrence *own = &all[g_array_index(tree->node_of, uint32_t, i - 1)];
        own->squared_gaps += own->first ? pow(i - own->last, 2) : 0;
        own->first = own->first ? own->first : i;
        own->last = i;
    }

    uint32_t best = NO_PARENT;
    double best_score = 0;
    for (guint i = 0; i < tree->nodes->len; i++) {
        const struct tree_node *node = &g_array_index(tree->nodes, struct tree_node, i);
        if (node->count < LEAST_REPEATS || trace_name_at(trace, node->name)->kind == EVENT_FENCE)
            continue;
        double gaps = (double)node->count - 1;
        double length = all[i].last - all[i].first;
        double covered = MIN(1, length * (gaps + 1) / gaps / trace->events->len);
        double regularity = covered * evenness(length, all[i].squared_gaps, gaps);
        double score = (double)node->ns * regularity;
        if (regularity >= LEAST_REGULARITY &&
            event_type_of(trace_name_at(trace, node->name)) == TYPE_POINT_TO_POINT)
            score *= MESSAGE_WEIGHT;
        if (regularity >= LEAST_REGULARITY && score > best_score) {
            best = i;
            best_score = score;
        }
    }
    g_free(all);
    return best;
}

struct slicing *iterations_of_events(const struct trace *trace, struct span span)
{
    g_auto(CallTree) tree = call_tree_of(trace);
    uint32_t marker = find_marker(trace, &tree);
    if (marker == NO_PARENT)
        return NULL;

    // An iteration ends with its wait, and begins with its work.
    const struct trace_name *name =
        trace_name_at(trace, g_array_index(tree.nodes, struct tree_node, marker).name);
    bool ends = name->kind == EVENT_MPI;
    g_autoptr(GArray) marks_ns = g_array_new(false, false, sizeof(int64_t));
    int64_t before_ns = trace_event_at(trace, 0)->begin_ns;
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *event = trace_event_at(trace, i);
        if (g_array_index(tree.node_of, uint32_t, i) == marker) {
            if (ends && marks_ns->len == 0)
                g_array_append_val(marks_ns, before_ns);
            g_array_append_vals(marks_ns, ends ? &event->end_ns : &event->begin_ns, 1);
        } else if (event->end_ns > before_ns &&
                   trace_name_at(trace, event->name)->kind == EVENT_MPI) {
            before_ns = event->end_ns;
        }
    }
    if (!ends)
        g_array_append_val(marks_ns, span.to_ns);
    return slicing_of_marks("iterations",
                            event_type_of(name) == TYPE_POINT_TO_POINT ? "round" : "iteration",
                            g_strdup_printf("Each %s with %s on rank %u.", ends ? "ends" : "begins",
                                            name->text, trace->rank),
                            span, marks_ns);
}

// The regions of one depth, where they fill most of the run. Repeats in a row are one phase.
static struct slicing *phases_of_regions(const struct trace *trace, struct span span,
                                         uint32_t depth)
{
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    const struct trace_event *last = NULL;
    double covered_ns = 0;
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *event = trace_event_at(trace, i);
        if (event->depth != depth || trace_name_at(trace, event->name)->kind != EVENT_REGION)
            continue;
        if (!last || last->name != event->name)
            g_ptr_array_add(starts, (void *)event);
        covered_ns += (double)(event->end_ns - event->begin_ns);
        last = event;
    }
    if (starts->len < 2 || starts->len > SLICING_MOST_SLICES / 8 ||
        2 * covered_ns < (double)(span.to_ns - span.from_ns))
        return NULL;

    struct slicing *slicing = slicing_new(
        "phases",
        g_strdup_printf("Each begins with a region of the program on rank %u.", trace->rank));
    const char *label = "start";
    EACH_POINTER(const struct trace_event, event, starts) {
        slicing_add(slicing, span, event->begin_ns, g_strdup(label));
        label = trace_name_at(trace, event->name)->text;
    }
    slicing_add(slicing, span, span.to_ns, g_strdup(label));
    return slicing;
}

static struct slicing *phases_of_collectives(const struct trace *trace, struct span span)
{
    g_autoptr(GByteArray) collective = g_byte_array_new();
    for (guint i = 0; i < trace->names->len; i++)
        g_byte_array_append(
            collective, &(uint8_t){event_type_of(trace_name_at(trace, i)) == TYPE_COLLECTIVE}, 1);

    g_autoptr(GArray) marks_ns = g_array_new(false, false, sizeof(int64_t));
    g_array_append_val(marks_ns, span.from_ns);
    const struct trace_event *last = NULL;
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *event = trace_event_at(trace, i);
        if (!collective->data[event->name])
            continue;
        if (last && event->end_ns - last->end_ns > (span.to_ns - span.from_ns) / BURSTS_APART)
            g_array_append_val(marks_ns, last->end_ns);
        last = event;
    }
    if (marks_ns->len < 2)
        return NULL;
    g_array_append_val(marks_ns, last->end_ns);
    return slicing_of_marks(
        "phases", "phase",
        g_strdup_printf("Each ends with a burst of collective calls on rank %u.", trace->rank),
        span, marks_ns);
}

struct slicing *phases_of_events(const struct trace *trace, struct span span)
{
    struct slicing *slicing = NULL;
    for (uint32_t depth = 0; !slicing && depth < MOST_PHASE_DEPTH; depth++)
        slicing = phases_of_regions(trace, span, depth);
    return slicing ? slicing : phases_of_collectives(trace, span);
}
