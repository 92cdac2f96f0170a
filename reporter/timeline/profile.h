// SPDX-License-Identifier: GPL-2.0-or-later
// All that can be shown of one step.
#pragma once

#include "reporter/timeline/detail.h"

// One rank's events, in memory or in a file.
struct rank_trace {
    uint64_t run;
    uint32_t rank;
    char *node; // "" if unknown
    uint64_t event_count;
    uint64_t dropped;
    struct trace *held; // or NULL, and then `read` gets it from the path
    struct trace *(*read)(const char *path, GError **error);
    char *path;
    int64_t shift_ns;   // what was added to a Caliper trace's clock
    uint64_t snapshots; // in a Caliper trace
};

struct profile {
    struct summary *summary;
    enum { FROM_SUMMARY, FROM_PARTS, FROM_CALIPER } source;
    struct detail *detail; // NULL unless it was asked for, and the source has it
    GArray *traces;        // struct rank_trace, in order of run and rank
    int64_t from_ns;       // when the step began, on the traces' clock
};

// Takes the summary, which may be NULL for now.
struct profile *profile_new(struct summary *summary);
void profile_free(void *data);

static inline struct profile *profile_at(const GPtrArray *profiles, guint index)
{
    return profiles->pdata[index];
}

// Moves each struct summary into a new profile at the end of `profiles`.
void profiles_take_summaries(GPtrArray *profiles, GPtrArray *summaries);

// The events. If they had to be read, `*loaded` is also set, for the caller to free.
const struct trace *rank_trace_open(const struct rank_trace *trace, struct trace **loaded,
                                    GError **error);
