// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/profile.h"

static void clear_trace(void *data)
{
    struct rank_trace *trace = data;
    g_clear_pointer(&trace->held, trace_free);
    g_free(trace->node);
    g_free(trace->path);
}

struct profile *profile_new(struct summary *summary)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->summary = summary;
    profile->traces = g_array_new(false, false, sizeof(struct rank_trace));
    g_array_set_clear_func(profile->traces, clear_trace);
    return profile;
}

void profile_free(void *data)
{
    struct profile *profile = data;
    g_clear_pointer(&profile->summary, summary_free);
    g_clear_pointer(&profile->detail, detail_free);
    g_array_unref(profile->traces);
    g_free(profile);
}

void profiles_take_summaries(GPtrArray *profiles, GPtrArray *summaries)
{
    gsize count = 0;
    g_autofree void **taken = g_ptr_array_steal(summaries, &count);
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(profiles, profile_new(taken[i]));
}

const struct trace *rank_trace_open(const struct rank_trace *trace, struct trace **loaded,
                                    GError **error)
{
    return trace->held ? trace->held : (*loaded = trace->read(trace->path, error));
}
