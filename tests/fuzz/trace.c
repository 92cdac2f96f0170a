// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as the body of a trace.
#include "schema/record/trace.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) sealed = fuzz_seal("WVTRACE", data, size);
    g_autoptr(Trace) trace =
        trace_decode(g_bytes_get_data(sealed, NULL), g_bytes_get_size(sealed), NULL);
    for (guint i = 0; trace && i < trace->events->len; i++) {
        const struct trace_event *event = &g_array_index(trace->events, struct trace_event, i);
        g_assert(event->name < trace->names->len && event->begin_ns <= event->end_ns);
    }
    return 0;
}
