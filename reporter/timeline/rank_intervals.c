// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/rank_intervals.h"

#include "reporter/timeline/call_tree.h"
#include "schema/abi/calls.h"

// A trace does not say what a poll found, so any run of close polls is taken for a wait.
enum { POLLS_APART_NS = 10 * 1000, LEAST_POLLING_NS = 50 * 1000 };

struct wait {
    struct span span;
    uint32_t name;
};

struct name_facts {
    int group;      // -1 if it is not a measured MPI call
    uint32_t place; // 1 + its index; 0 until it is needed
};

struct finder {
    const struct trace *trace;
    struct name_facts *facts; // for each name
    struct keyed *places;
    guint next_event;
    GPtrArray *open; // the kernels and regions that have begun, and may have ended
};

static void add_wait(GArray *waits, struct wait wait, int64_t least_ns)
{
    if (wait.span.to_ns - wait.span.from_ns >= least_ns)
        g_array_append_val(waits, wait);
}

static GArray *find_waits(const struct finder *finder, struct part_rank *rank)
{
    GArray *waits = g_array_new(false, false, sizeof(struct wait));
    struct wait polling = {0};
    int64_t outside_ns = 0; // calls that begin before this are inside another
    for (guint i = 0; i < finder->trace->events->len; i++) {
        const struct trace_event *event = trace_event_at(finder->trace, i);
        int group = finder->facts[event->name].group;
        struct wait wait = {{event->begin_ns, event->end_ns}, event->name};
        if (group < 0 || event->begin_ns < outside_ns)
            continue;
        outside_ns = event->end_ns;
        if (group == GROUP_POLL && polling.span.to_ns > 0 &&
            event->begin_ns - polling.span.to_ns < POLLS_APART_NS) {
            polling.span.to_ns = event->end_ns;
            continue;
        }
        add_wait(waits, polling, LEAST_POLLING_NS);
        polling = group == GROUP_POLL ? wait : (struct wait){0};

        if (group_is_io((enum call_group)group))
            rank->io_ns += event->end_ns - event->begin_ns;
        if (group == GROUP_INIT) {
            rank->ready_ns = event->end_ns;
            rank->io_ns = 0;
            g_array_set_size(waits, 0);
        } else if (group_blocks((enum call_group)group)) {
            add_wait(waits, wait, 0);
            rank->last_call = trace_name_at(finder->trace, event->name)->text;
        }
    }
    add_wait(waits, polling, LEAST_POLLING_NS);
    return waits;
}

static uint32_t named_place(struct keyed *places, enum place_kind kind, const char *name)
{
    return place_index(places, &(struct part_place){kind, name, .object = "", .build_id = ""});
}

// That of a kernel or region, or of the code before an MPI call.
static uint32_t place_of_name(struct finder *finder, uint32_t index)
{
    const struct trace_name *name = trace_name_at(finder->trace, index);
    if (!finder->facts[index].place)
        finder->facts[index].place =
            1 + named_place(finder->places,
                            name->kind == EVENT_MPI ? PLACE_BEFORE_CALL : PLACE_REGION, name->text);
    return finder->facts[index].place - 1;
}

// The innermost kernel or region at a time, or NULL. Lowers `*until_ns` to when that may change.
// Times must not go back between calls.
static const struct trace_event *region_at(struct finder *finder, int64_t time_ns,
                                           int64_t *until_ns)
{
    GPtrArray *open = finder->open;
    for (; finder->next_event < finder->trace->events->len; finder->next_event++) {
        const struct trace_event *event = trace_event_at(finder->trace, finder->next_event);
        uint32_t kind = trace_name_at(finder->trace, event->name)->kind;
        if ((kind != EVENT_KERNEL && kind != EVENT_REGION) || event->end_ns <= time_ns)
            continue;
        if (event->begin_ns > time_ns) {
            *until_ns = MIN(*until_ns, event->begin_ns);
            break;
        }
        g_ptr_array_add(open, (void *)event);
    }
    for (; open->len > 0; g_ptr_array_remove_index(open, open->len - 1)) {
        const struct trace_event *event = open->pdata[open->len - 1];
        if (event->end_ns > time_ns) {
            *until_ns = MIN(*until_ns, event->end_ns);
            return event;
        }
    }
    return NULL;
}

static void add_work(struct finder *finder, struct rank_intervals *intervals, struct span work,
                     int64_t margin_ns, uint32_t bare_place)
{
    if (work.to_ns > work.from_ns)
        g_array_append_val(intervals->works, work);
    for (int64_t from_ns = work.from_ns + margin_ns; from_ns < work.to_ns - margin_ns;) {
        struct hold hold = {{from_ns, work.to_ns - margin_ns}, bare_place};
        const struct trace_event *region = region_at(finder, from_ns, &hold.span.to_ns);
        if (region)
            hold.place = place_of_name(finder, region->name);
        g_array_append_val(intervals->holds, hold);
        from_ns = hold.span.to_ns;
    }
}

struct rank_intervals rank_intervals_of(const struct traced_rank *rank, int64_t margin_ns,
                                        struct keyed *places)
{
    const struct trace *trace = rank->trace;
    struct rank_intervals intervals = {
        .rank = {.rank = trace->rank,
                 .last_call = "MPI_Init",
                 .begun_ns = rank->shift_ns,
                 .ready_ns = rank->shift_ns,
                 .ended_ns = rank->ended_ns},
        .works = g_array_new(false, false, sizeof(struct span)),
        .holds = g_array_new(false, false, sizeof(struct hold)),
    };
    struct finder finder = {trace, g_new0(struct name_facts, trace->names->len + 1), places,
                            .open = g_ptr_array_new()};
    for (guint i = 0; i < trace->names->len; i++)
        finder.facts[i].group = trace_name_at(trace, i)->kind == EVENT_MPI
                                    ? call_group_named(trace_name_at(trace, i)->text)
                                    : -1;

    g_autoptr(GArray) waits = find_waits(&finder, &intervals.rank);
    int64_t from_ns = intervals.rank.ready_ns;
    EACH(const struct wait, wait, waits) {
        add_work(&finder, &intervals, (struct span){from_ns, wait->span.from_ns}, margin_ns,
                 place_of_name(&finder, wait->name));
        intervals.rank.waiting_ns += wait->span.to_ns - wait->span.from_ns;
        from_ns = wait->span.to_ns;
    }
    add_work(&finder, &intervals, (struct span){from_ns, rank->ended_ns}, margin_ns,
             named_place(places, PLACE_AFTER_CALL, intervals.rank.last_call));
    g_free(finder.facts);
    g_ptr_array_unref(finder.open);
    return intervals;
}

void rank_intervals_clear(void *data)
{
    struct rank_intervals *intervals = data;
    g_array_unref(intervals->works);
    g_array_unref(intervals->holds);
}
