// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/trace.h"

#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

static struct trace *nested_trace(void)
{
    const struct trace_name names[] = {{EVENT_REGION, "stép"}, {EVENT_MPI, "MPI_Barrier"}};
    const struct trace_event events[] = {
        {SIMULATION_START_NS, SIMULATION_START_NS + 900, 0, 0},
        {SIMULATION_START_NS, SIMULATION_START_NS + 5, 1, 1},
        {SIMULATION_START_NS + 2000, SIMULATION_START_NS + 2000, 1, 0},
    };
    struct trace *trace = trace_new();
    trace->run = UINT64_MAX;
    trace->rank = 70000;
    trace->dropped = 12;
    g_array_append_vals(trace->names, names, G_N_ELEMENTS(names));
    g_array_append_vals(trace->events, events, G_N_ELEMENTS(events));
    return trace;
}

Test(trace, reads_back_as_it_was_written)
{
    g_autoptr(Trace) written = nested_trace();
    g_autoptr(GBytes) bytes = trace_encode(written, NULL);
    g_autoptr(Trace) read =
        trace_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
    cr_assert(read->run == UINT64_MAX && read->rank == 70000 && read->dropped == 12);
    cr_assert(read->names->len == 2 && read->events->len == 3);
    cr_assert_str_eq(g_array_index(read->names, struct trace_name, 0).text, "stép");
    cr_assert_eq(g_array_index(read->names, struct trace_name, 0).kind, EVENT_REGION);
    cr_assert_arr_eq(read->events->data, written->events->data, 3 * sizeof(struct trace_event));
}

Test(trace, is_refused_out_of_order_or_with_an_unknown_name)
{
    for (int fault = 0; fault < 3; fault++) {
        g_autoptr(Trace) trace = nested_trace();
        g_autoptr(GError) error = NULL;
        struct trace_event *event = &g_array_index(trace->events, struct trace_event, 1);
        event->begin_ns -= fault == 0;
        event->end_ns -= fault == 1 ? 6 : 0;
        event->name += fault == 2;
        cr_assert_null(trace_encode(trace, &error));
        assert_error_has(error, "contradicts itself");
    }
}
