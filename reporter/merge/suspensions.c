// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/suspensions.h"

struct suspension {
    struct interval interval;
    int64_t before_ns; // the length of those before it
};

static GArray *intervals_new(void)
{
    return g_array_new(false, false, sizeof(struct interval));
}

static struct interval interval_at(const GArray *intervals, guint index)
{
    return g_array_index(intervals, struct interval, index);
}

// It must not begin before the last one.
static void append(GArray *intervals, struct interval next)
{
    struct interval *last =
        intervals->len ? &g_array_index(intervals, struct interval, intervals->len - 1) : NULL;
    if (last && next.from_ns <= last->to_ns)
        last->to_ns = MAX(last->to_ns, next.to_ns);
    else if (next.from_ns < next.to_ns)
        g_array_append_val(intervals, next);
}

static void unite(GArray **intervals, const GArray *more)
{
    g_autoptr(GArray) old = *intervals;
    *intervals = intervals_new();
    for (guint i = 0, j = 0; i < old->len || j < more->len;) {
        bool old_first = j == more->len || (i < old->len && interval_at(old, i).from_ns <
                                                                interval_at(more, j).from_ns);
        append(*intervals, old_first ? interval_at(old, i++) : interval_at(more, j++));
    }
}

struct suspension_total suspension_total_new(void)
{
    return (struct suspension_total){intervals_new(), intervals_new()};
}

void suspension_total_clear(struct suspension_total *total)
{
    g_array_unref(total->stopped);
    g_array_unref(total->running);
}

void suspension_total_add_part(struct suspension_total *total, const struct part *part)
{
    g_autoptr(GArray) running = intervals_new();
    int64_t from_ns = part->opened_ns;
    for (guint i = 0; i < part->suspensions->len; i++) {
        struct interval stop = interval_at(part->suspensions, i);
        append(running, (struct interval){from_ns, MIN(stop.from_ns, part->closed_ns)});
        from_ns = MAX(from_ns, stop.to_ns);
    }
    append(running, (struct interval){from_ns, part->closed_ns});
    suspension_total_add(total, &(struct suspension_total){part->suspensions, running});
}

void suspension_total_add(struct suspension_total *total, const struct suspension_total *other)
{
    unite(&total->stopped, other->stopped);
    unite(&total->running, other->running);
}

GArray *suspensions_of(const struct suspension_total *total)
{
    GArray *suspensions = g_array_new(false, false, sizeof(struct suspension));
    const GArray *running = total->running;
    int64_t before_ns = 0;
    for (guint i = 0, next = 0; i < total->stopped->len; i++) {
        struct interval stop = interval_at(total->stopped, i);
        while (next < running->len && interval_at(running, next).to_ns < stop.to_ns)
            next++;
        if (next < running->len && interval_at(running, next).from_ns <= stop.from_ns)
            continue;
        g_array_append_vals(suspensions, &(struct suspension){stop, before_ns}, 1);
        before_ns += stop.to_ns - stop.from_ns;
    }
    return suspensions;
}

// The last that begins at or before a time, or NULL.
static const struct suspension *last_begun(const GArray *suspensions, int64_t time_ns)
{
    const struct suspension *all = (const struct suspension *)suspensions->data;
    guint low = 0;
    for (guint high = suspensions->len; low < high;) {
        guint middle = (low + high) / 2;
        if (all[middle].interval.from_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &all[low - 1] : NULL;
}

int64_t suspensions_cut(const GArray *suspensions, int64_t time_ns)
{
    const struct suspension *last = last_begun(suspensions, time_ns);
    if (!last)
        return time_ns;
    return last->interval.from_ns - last->before_ns + MAX(time_ns - last->interval.to_ns, 0);
}

bool suspensions_hold(const GArray *suspensions, int64_t time_ns)
{
    const struct suspension *last = last_begun(suspensions, time_ns);
    return last && time_ns < last->interval.to_ns;
}

GArray *suspensions_cut_events(const GArray *suspensions, const GArray *events)
{
    GArray *cut = g_array_sized_new(false, false, sizeof(struct trace_event), events->len);
    for (guint i = 0; i < events->len; i++) {
        struct trace_event event = g_array_index(events, struct trace_event, i);
        event.begin_ns = suspensions_cut(suspensions, event.begin_ns);
        event.end_ns = suspensions_cut(suspensions, event.end_ns);
        g_array_append_val(cut, event);
    }
    return cut;
}
