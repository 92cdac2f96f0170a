// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/portrait.h"

static void clear_trace(void *data)
{
    struct rank_trace *trace = data;
    g_clear_pointer(&trace->held, trace_free);
    g_free(trace->path);
}

struct portrait *portrait_new(struct summary *summary)
{
    struct portrait *portrait = g_new0(struct portrait, 1);
    portrait->summary = summary;
    portrait->traces = g_array_new(false, false, sizeof(struct rank_trace));
    g_array_set_clear_func(portrait->traces, clear_trace);
    return portrait;
}

void portrait_free(void *data)
{
    struct portrait *portrait = data;
    g_clear_pointer(&portrait->summary, summary_free);
    g_clear_pointer(&portrait->detail, detail_free);
    g_array_unref(portrait->traces);
    g_free(portrait);
}
