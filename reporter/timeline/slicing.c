// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/slicing.h"

#include "schema/base/order.h"

enum { EQUAL_SLICES = 20 };

static void clear_slice(void *slice)
{
    g_free(((struct named_slice *)slice)->label);
}

static void free_slicing(void *data)
{
    struct slicing *slicing = data;
    g_free(slicing->note);
    g_array_unref(slicing->slices);
    g_free(slicing);
}

struct slicing *slicing_new(const char *name, char *note)
{
    struct slicing *slicing = g_new(struct slicing, 1);
    *slicing = (struct slicing){name, note, g_array_new(false, false, sizeof(struct named_slice))};
    g_array_set_clear_func(slicing->slices, clear_slice);
    return slicing;
}

void slicing_add(struct slicing *slicing, struct span span, int64_t end_ns, char *label)
{
    GArray *slices = slicing->slices;
    struct named_slice slice = {(double)(MIN(end_ns, span.to_ns) - span.from_ns), label};
    if (slice.end_ns >
        (slices->len ? g_array_index(slices, struct named_slice, slices->len - 1).end_ns : 0))
        g_array_append_val(slices, slice);
    else
        g_free(label);
}

struct slicing *slicing_of_marks(const char *name, const char *noun, char *note, struct span span,
                                 const GArray *marks_ns)
{
    struct slicing *slicing = slicing_new(name, note);
    guint count = marks_ns->len - 1;
    guint together = 1 + (count - 1) / (SLICING_MOST_SLICES - 2);
    slicing_add(slicing, span, g_array_index(marks_ns, int64_t, 0), g_strdup("start"));
    for (guint first = 0; first < count; first += together) {
        guint last = MIN(first + together, count);
        slicing_add(slicing, span, g_array_index(marks_ns, int64_t, last),
                    last == first + 1 ? g_strdup_printf("%s %u", noun, last)
                                      : g_strdup_printf("%ss %u–%u", noun, first + 1, last));
    }
    slicing_add(slicing, span, span.to_ns, g_strdup("end"));
    return slicing;
}

static struct slicing *slice_by_runs(const GPtrArray *runs, struct span span)
{
    g_autoptr(GArray) marks_ns = g_array_new(false, false, sizeof(int64_t));
    int64_t last_ns = 0;
    EACH_POINTER(const struct run, run, runs) {
        g_array_append_val(marks_ns, run->begun_ns);
        last_ns = MAX(last_ns, run->ended_ns);
    }
    g_array_sort(g_array_append_val(marks_ns, last_ns), order_times);
    return slicing_of_marks("runs", "run", g_strdup("Each begins as an MPI program starts."), span,
                            marks_ns);
}

static struct slicing *slice_equally(struct span span)
{
    struct slicing *slicing = slicing_new("equal", g_strdup("Twenty slices of equal length."));
    int64_t width_ns = (span.to_ns - span.from_ns) / EQUAL_SLICES;
    for (int i = 1; i <= EQUAL_SLICES; i++)
        slicing_add(slicing, span, i < EQUAL_SLICES ? span.from_ns + i * width_ns : span.to_ns,
                    g_strdup_printf("slice %d", i));
    return slicing;
}

GPtrArray *slicings_find(const GPtrArray *runs, struct span span, const struct trace *trace)
{
    struct slicing *first = NULL;
    struct slicing *second = NULL;
    if (runs->len > 1) {
        first = slice_by_runs(runs, span);
    } else {
        // A trace that stops early says nothing of the rest of the run.
        if (trace && trace->dropped == 0) {
            first = iterations_of_events(trace, span);
            second = phases_of_events(trace, span);
        }
        first = first ? first : iterations_of_instants(runs->pdata[0], span);
        second = second ? second : phases_of_instants(runs->pdata[0], span);
    }

    GPtrArray *slicings = g_ptr_array_new_with_free_func(free_slicing);
    if (first)
        g_ptr_array_add(slicings, first);
    if (second)
        g_ptr_array_add(slicings, second);
    g_ptr_array_add(slicings, slice_equally(span));
    return slicings;
}
