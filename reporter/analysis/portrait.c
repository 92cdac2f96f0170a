// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/portrait.h"

struct portrait *portrait_new(struct summary *summary)
{
    struct portrait *portrait = g_new0(struct portrait, 1);
    portrait->summary = summary;
    return portrait;
}

void portrait_free(void *data)
{
    struct portrait *portrait = data;
    g_clear_pointer(&portrait->summary, summary_free);
    g_free(portrait);
}
