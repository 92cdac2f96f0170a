// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/slicing.h"

#include "tests/unit/support.h"

enum { INSTANTS = 4096, RANKS = 100 };

static const struct span whole = {0, INSTANTS *INT64_C(1000)};

// The slicings of a run in which `workers` says how many work at each microsecond.
static GPtrArray *slice(uint32_t (*workers)(size_t instant), const struct trace *trace)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(run_free);
    struct run *run = run_new();
    g_ptr_array_add(runs, run);
    run->world_size = RANKS;
    run->begun_ns = 0;
    run->ended_ns = whole.to_ns;
    run->instant_count = INSTANTS;
    run->tallies = g_new0(struct instant_tally, INSTANTS);
    for (size_t i = 0; i < INSTANTS; i++)
        run->tallies[i].workers = run->tallies[i].holders = workers(i);
    return slicings_find(runs, whole, trace);
}

static const struct named_slice *slice_at(const struct slicing *slicing, guint index)
{
    return &g_array_index(slicing->slices, struct named_slice, index);
}

static uint32_t at_random(size_t instant)
{
    return (uint32_t)(scramble(instant) % RANKS);
}

Test(slicing, noise_has_neither_iterations_nor_phases)
{
    g_autoptr(GPtrArray) slicings = slice(at_random, NULL);
    const struct slicing *only = slicings->pdata[0];
    cr_assert_eq(slicings->len, 1);
    cr_assert_str_eq(only->name, "equal");
    cr_assert_eq(slice_at(only, only->slices->len - 1)->end_ns, whole.to_ns);
}

static uint32_t in_rounds(size_t instant)
{
    return instant % 16 < 12 ? RANKS : 1;
}

Test(slicing, many_iterations_share_slices)
{
    g_autoptr(GPtrArray) slicings = slice(in_rounds, NULL);
    const struct slicing *found = slicings->pdata[0];
    cr_assert_eq(slicings->len, 2, "a steady rhythm is no change of phase");
    cr_assert_str_eq(slice_at(found, 1)->label, "iterations 4–6");
    assert_near(slice_at(found, 1)->end_ns, 6 * 16e3, 1);
    cr_assert_str_eq(slice_at(found, found->slices->len - 1)->label, "iteration 256");
}

static uint32_t in_phases(size_t instant)
{
    return (instant >= 1024 && instant < 1536 ? 20 : 90) + at_random(instant) / 10;
}

Test(slicing, phases_end_where_the_share_at_work_changes)
{
    g_autoptr(GPtrArray) slicings = slice(in_phases, NULL);
    const struct slicing *found = slicings->pdata[0];
    cr_assert_str_eq(found->name, "phases");
    cr_assert_eq(found->slices->len, 3);
    assert_near(slice_at(found, 0)->end_ns, 1024e3, 1);
    assert_near(slice_at(found, 1)->end_ns, 1536e3, 1);
}

static void add_event(struct trace *trace, int64_t from_us, int64_t to_us, uint32_t name,
                      uint32_t depth)
{
    g_array_append_vals(trace->events,
                        &(struct trace_event){1000 * from_us, 1000 * to_us, name, depth}, 1);
}

Test(slicing, a_trace_gives_its_own_regions_and_its_recurring_call)
{
    const struct trace_name names[] = {{EVENT_REGION, "main"},
                                       {EVENT_REGION, "set up"},
                                       {EVENT_REGION, "solve"},
                                       {EVENT_MPI, "MPI_Allreduce"},
                                       {EVENT_MPI, "MPI_Wait"}};
    g_autoptr(Trace) trace = trace_new();
    g_array_append_vals(trace->names, names, G_N_ELEMENTS(names));
    add_event(trace, 0, 4000, 0, 0);
    add_event(trace, 0, 1000, 1, 1);
    add_event(trace, 1000, 4000, 2, 1);
    for (int64_t us = 1100; us <= 4000; us += 100) {
        add_event(trace, us - 90, us - 60, 4, 2);
        add_event(trace, us - 50, us - 20, 4, 2);
        add_event(trace, us - 10, us, 3, 2);
    }

    g_autoptr(GPtrArray) slicings = slice(at_random, trace);
    const struct slicing *iterations = slicings->pdata[0];
    const struct slicing *phases = slicings->pdata[1];
    cr_assert_str_eq(iterations->note, "Each ends with MPI_Allreduce on rank 0.");
    cr_assert_str_eq(slice_at(iterations, 30)->label, "iteration 30");
    cr_assert_eq(slice_at(iterations, 30)->end_ns, 4000e3);
    cr_assert_eq(phases->slices->len, 2);
    cr_assert_str_eq(slice_at(phases, 0)->label, "set up");
    cr_assert_eq(slice_at(phases, 0)->end_ns, 1000e3);

    trace->dropped = 1;
    g_autoptr(GPtrArray) cut_short = slice(at_random, trace);
    cr_assert_eq(cut_short->len, 1);
}
