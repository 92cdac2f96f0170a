// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/copy/trace_files.h"

#include "schema/base/file.h"
#include "schema/base/order.h"

static struct trace *read_trace(const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *bytes = file_read_regular(path, TRACE_MOST_BYTES, &size, error);
    struct trace *trace = bytes ? trace_decode(bytes, size, error) : NULL;
    if (bytes && !trace)
        g_prefix_error(error, "%s: ", path);
    return trace;
}

const struct trace *trace_files_open(const struct rank_trace *trace, struct trace **loaded,
                                     GError **error)
{
    return trace->held ? trace->held : (*loaded = read_trace(trace->path, error));
}

// An earlier attempt at the step may have had the same run's id.
static bool holds(const struct copied_part *part, const struct trace *trace)
{
    int64_t begin_ns = trace->events->len
                           ? g_array_index(trace->events, struct trace_event, 0).begin_ns
                           : part->opened_ns;
    for (guint i = 0;
         begin_ns >= part->opened_ns && begin_ns <= part->closed_ns && i < part->shares->len; i++) {
        const struct run_share *share = &g_array_index(part->shares, struct run_share, i);
        if (share->run == trace->run && run_share_has(share, trace->rank))
            return true;
    }
    return false;
}

static bool has_run(const struct copied_step *step, uint64_t run)
{
    for (guint i = 0; i < step->parts->len; i++) {
        const GArray *shares = ((const struct copied_part *)step->parts->pdata[i])->shares;
        for (guint j = 0; j < shares->len; j++)
            if (g_array_index(shares, struct run_share, j).run == run)
                return true;
    }
    return false;
}

// The step in which the merge counts a run that has ranks in the given one.
static guint home_of(const GPtrArray *steps, const struct copied_step *given, uint64_t run)
{
    guint home = 0;
    uint64_t lowest = UINT64_MAX;
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        if (step->family == given->family && (uint32_t)step->first->step_id < lowest &&
            has_run(step, run)) {
            home = i;
            lowest = (uint32_t)step->first->step_id;
        }
    }
    return home;
}

static void deal(const char *path, const struct trace *trace, const GPtrArray *steps,
                 const GPtrArray *profiles)
{
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        for (guint j = 0; j < step->parts->len; j++) {
            const struct copied_part *part = step->parts->pdata[j];
            if (!holds(part, trace))
                continue;
            struct profile *profile = profiles->pdata[home_of(steps, step, trace->run)];
            struct rank_trace known = {trace->run,         trace->rank,    part->node,
                                       trace->events->len, trace->dropped, .path = g_strdup(path)};
            g_array_append_val(profile->traces, known);
            return;
        }
    }
}

static int by_run_and_rank(const void *left, const void *right)
{
    const struct rank_trace *a = left;
    const struct rank_trace *b = right;
    if (a->run != b->run)
        return a->run < b->run ? -1 : 1;
    return ORDER(a->rank, b->rank);
}

bool trace_files_deal(const GPtrArray *paths, const GPtrArray *steps, const GPtrArray *profiles,
                      GError **error)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(Trace) trace = read_trace(paths->pdata[i], error);
        if (!trace)
            return false;
        deal(paths->pdata[i], trace, steps, profiles);
    }
    for (guint i = 0; i < profiles->len; i++) {
        GArray *traces = ((struct profile *)profiles->pdata[i])->traces;
        g_array_sort(traces, by_run_and_rank);
        for (guint j = traces->len; j-- > 1;)
            if (by_run_and_rank(&g_array_index(traces, struct rank_trace, j - 1),
                                &g_array_index(traces, struct rank_trace, j)) == 0)
                g_array_remove_index(traces, j);
    }
    return true;
}
