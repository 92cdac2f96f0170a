// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/trace.h"

#include "schema/record/envelope.h"

enum { MOST_NAMES = 65536, MOST_EVENTS = 4 * 1000 * 1000 };

struct trace *trace_new(void)
{
    struct trace *trace = g_new(struct trace, 1);
    *trace = (struct trace){
        .names = g_array_new(false, true, sizeof(struct trace_name)),
        .events = g_array_new(false, true, sizeof(struct trace_event)),
        .strings = g_string_chunk_new(1024),
    };
    return trace;
}

void trace_free(struct trace *trace)
{
    g_array_unref(trace->names);
    g_array_unref(trace->events);
    g_string_chunk_free(trace->strings);
    g_free(trace);
}

static void code_name(struct codec *codec, void *data)
{
    struct trace_name *name = data;
    codec_u32(codec, &name->kind, EVENT_FENCE);
    codec_string(codec, &name->text);
}

static void code_event(struct codec *codec, struct trace_event *event, int64_t previous_ns)
{
    int64_t later_ns = event->begin_ns - previous_ns;
    int64_t length_ns = event->end_ns - event->begin_ns;
    codec_ns(codec, &later_ns);
    codec_ns(codec, &length_ns);
    codec_u32(codec, &event->name, MOST_NAMES);
    codec_u32(codec, &event->depth, TRACE_MOST_DEPTH);
    if (!codec_require(codec, later_ns >= 0 && length_ns >= 0 &&
                                  later_ns + length_ns < CODEC_MOST_NS - previous_ns))
        return;
    event->begin_ns = previous_ns + later_ns;
    event->end_ns = event->begin_ns + length_ns;
}

static void code_trace(struct codec *codec, void *data)
{
    struct trace *trace = data;
    uint32_t count = trace->events->len;
    codec_u64(codec, &trace->run);
    codec_u32(codec, &trace->rank, UINT32_MAX);
    codec_u64(codec, &trace->dropped);
    codec_array(codec, trace->names, MOST_NAMES, code_name);
    codec_u32(codec, &count, MOST_EVENTS);

    int64_t previous_ns = 0;
    for (guint i = 0; i < count && !codec->failed; i++) {
        if (!codec->output)
            g_array_set_size(trace->events, i + 1);
        struct trace_event *event = trace_event_at(trace, i);
        code_event(codec, event, previous_ns);
        codec_require(codec, event->name < trace->names->len);
        previous_ns = event->begin_ns;
    }
}

static const struct envelope envelope = {
    "trace", "WVTRACE", TRACE_VERSION, TRACE_MOST_BYTES, TRACE_MOST_BYTES, code_trace,
};

GBytes *trace_encode(const struct trace *trace, GError **error)
{
    struct trace copy = *trace;
    return envelope_seal(&envelope, &copy, error);
}

struct trace *trace_decode(const void *bytes, size_t size, GError **error)
{
    g_autoptr(Trace) trace = trace_new();
    return envelope_open(&envelope, bytes, size, trace, trace->strings, error)
               ? g_steal_pointer(&trace)
               : NULL;
}
