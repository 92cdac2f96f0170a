// SPDX-License-Identifier: GPL-2.0-or-later
// All that can be shown of one step.
#pragma once

#include "reporter/timeline/detail.h"

// One rank's events, in memory or in a file.
struct rank_trace {
    uint64_t run;
    uint32_t rank;
    const char *node; // "" if unknown
    uint64_t event_count;
    uint64_t dropped;
    struct trace *held; // NULL if it is to be read from the path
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
