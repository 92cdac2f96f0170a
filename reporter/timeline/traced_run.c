// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/traced_run.h"

#include <math.h>

#include "reporter/merge/merge.h"
#include "reporter/model/finding.h"
#include "reporter/timeline/alignment.h"
#include "reporter/timeline/sweep.h"
#include "reporter/timeline/traced_part.h"

// The ranks of a run start their traces within some milliseconds of each other.
enum { UNALIGNED_MARGIN_LOG2 = 24 };

struct traced_run {
    struct merge_step step; // first, as it is what `inspect` is given
    const GPtrArray *ranks;
    uint32_t world_size;
    unsigned reach;
    GArray *intervals;
    struct keyed places;
    bool wants_detail;
    bool partial;
    struct detail *detail;
};

static struct part *load(void *context, void *handle, GError **error)
{
    (void)handle;
    (void)error;
    const struct traced_run *traced = context;
    return traced_part(traced->ranks, traced->intervals, traced->places.items);
}

static void inspect(struct merge_step *step, const GPtrArray *runs, int64_t from_ns, int64_t to_ns)
{
    struct traced_run *traced = (struct traced_run *)step;
    struct run *run = runs->pdata[0];
    run->reach = traced->reach;
    if (traced->wants_detail) {
        const struct traced_rank *middle = traced->ranks->pdata[traced->ranks->len / 2];
        g_autoptr(Part) part = load(traced, NULL, NULL);
        traced->detail =
            detail_new(step->summary, runs,
                       (struct detail_plan){
                           {from_ns, to_ns}, traced->world_size, middle->trace, .exact = true});
        detail_add_part(traced->detail, part);
        detail_finish(traced->detail);
    }
    if (!traced->partial)
        sweep(traced->intervals, traced->places.items, run, traced->detail);
}

static void put_first(struct summary *summary, struct finding finding)
{
    g_array_prepend_val(summary->findings, finding);
}

// Nothing that the merge found of some ranks is known of the world.
static void make_partial(struct summary *summary, const struct traced_run *traced)
{
    double elapsed_seconds = summary->elapsed_seconds;
    for (const struct field *field = summary_fields; field->name; field++) {
        if (field->kind == FIELD_NUMBER)
            G_STRUCT_MEMBER(double, summary, field->offset) = NAN;
        if (field->item_size > 0)
            g_array_set_size(G_STRUCT_MEMBER(GArray *, summary, field->offset), 0);
    }
    summary->status = STATUS_PARTIAL;
    summary->reason = summary_printf(
        summary, "%u of %u ranks have a trace; --subset analyses them as if they were all",
        traced->ranks->len, traced->world_size);
    summary->runs = 1;
    summary->ranks = traced->world_size;
    summary->elapsed_seconds = elapsed_seconds;
}

static void qualify(struct summary *summary, const struct traced_run *traced, bool aligned)
{
    summary->name = "Caliper trace";
    summary->nodes = summary->start_time = NAN;
    for (guint i = 0; i < summary->culprits->len; i++)
        g_array_index(summary->culprits, struct culprit, i).node = NULL;
    if (traced->partial)
        make_partial(summary, traced);
    else if (traced->ranks->len < traced->world_size)
        put_first(summary, finding_new("subset", "asked_for", NAN,
                                       FACTS(FACT_NUMBER("traced_ranks", traced->ranks->len),
                                             FACT_NUMBER("ranks", traced->world_size))));
    if (!aligned)
        put_first(summary,
                  finding_new("clocks_unaligned", "no_collective", NAN,
                              FACTS(FACT_NUMBER("margin_ms", ldexp(1e-6, UNALIGNED_MARGIN_LOG2)))));
}

static void take_traces(struct profile *profile, const GPtrArray *ranks)
{
    EACH_POINTER(struct traced_rank, rank, ranks) {
        struct rank_trace trace = {.rank = rank->trace->rank,
                                   .node = g_strdup(""),
                                   .event_count = rank->trace->events->len,
                                   .shift_ns = rank->shift_ns,
                                   .snapshots = rank->snapshots};
        trace.held = g_steal_pointer(&rank->trace);
        g_array_append_val(profile->traces, trace);
    }
}

struct profile *traced_run_profile(const GPtrArray *ranks, struct traced_options options)
{
    const struct traced_rank *last = ranks->pdata[ranks->len - 1];
    bool aligned = align_clocks(ranks);
    struct traced_run traced = {
        .step = {.parts = g_ptr_array_new(), .inspect = inspect},
        .ranks = ranks,
        .world_size = MAX(last->world_size, last->trace->rank + 1),
        .reach = reach_covering(aligned ? 0 : INT64_C(1) << UNALIGNED_MARGIN_LOG2),
        .intervals = g_array_new(false, false, sizeof(struct rank_intervals)),
        .places = keyed_open(g_array_new(false, false, sizeof(struct part_place))),
        .wants_detail = options.detail,
    };
    traced.partial = ranks->len < traced.world_size && !options.subset;
    g_array_set_clear_func(traced.intervals, rank_intervals_clear);
    for (guint i = 0; i < ranks->len; i++) {
        struct rank_intervals intervals =
            rank_intervals_of(ranks->pdata[i], margin_of_reach(traced.reach), &traced.places);
        g_array_append_val(traced.intervals, intervals);
    }

    g_ptr_array_add(traced.step.parts, &traced);
    merge_steps(&(struct merge_step *){&traced.step}, 1, (struct part_loader){load, &traced}, NULL);
    qualify(traced.step.summary, &traced, aligned);
    struct profile *profile = profile_new(traced.step.summary);
    profile->source = FROM_CALIPER;
    profile->detail = traced.detail;
    take_traces(profile, ranks);

    g_ptr_array_unref(traced.step.parts);
    g_array_unref(traced.intervals);
    g_array_unref(traced.places.items);
    keyed_close(&traced.places);
    return profile;
}
