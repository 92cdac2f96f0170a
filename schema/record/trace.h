// SPDX-License-Identifier: GPL-2.0-or-later
// The events of one rank, which --workviz=trace keeps. doc/formats.md gives its bytes.
#pragma once

#include "schema/base/error.h"

#define TRACE_SUFFIX ".trace"

enum { TRACE_VERSION = 1, TRACE_MOST_BYTES = 64 * 1024 * 1024, TRACE_MOST_DEPTH = 65535 };

enum event_kind { EVENT_MPI, EVENT_KERNEL, EVENT_REGION, EVENT_FENCE };

struct trace_name {
    uint32_t kind; // enum event_kind
    const char *text;
};

// Its parent is the last event before it of a smaller depth.
struct trace_event {
    int64_t begin_ns; // on the clock of its node's part
    int64_t end_ns;
    uint32_t name; // an index into the trace's names
    uint32_t depth;
};

typedef struct trace {
    uint64_t run; // that of its piece
    uint32_t rank;
    uint64_t dropped; // events that began after the cap was reached
    GArray *names;    // struct trace_name
    GArray *events;   // struct trace_event, in order of beginning
    GStringChunk *strings;
} Trace;

static inline struct trace_event *trace_event_at(const struct trace *trace, guint index)
{
    return &g_array_index(trace->events, struct trace_event, index);
}

static inline const struct trace_name *trace_name_at(const struct trace *trace, guint index)
{
    return &g_array_index(trace->names, struct trace_name, index);
}

struct trace *trace_new(void);
void trace_free(struct trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

GBytes *trace_encode(const struct trace *trace, GError **error);

// Refuses bytes that are damaged, inconsistent or of a newer version.
struct trace *trace_decode(const void *bytes, size_t size, GError **error);
