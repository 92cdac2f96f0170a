// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/timeline.h"

size_t timeline_find(const struct timeline *timeline, double time_ns)
{
    size_t low = 0;
    for (size_t high = timeline->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(timeline->edges_ns[middle] <= time_ns ? &low : &high) = middle;
    }
    return low;
}

double timeline_overlap(const struct timeline *timeline, size_t index, double from_ns, double to_ns)
{
    return (MIN(to_ns, timeline->edges_ns[index + 1]) - MAX(from_ns, timeline->edges_ns[index])) /
           1e9;
}

// Adds `rates`, which are per second, over an interval.
static void spread(const struct timeline *timeline, double from_ns, double to_ns,
                   const struct slice *rates)
{
    for (size_t i = timeline_find(timeline, from_ns);
         i < timeline->count && timeline->edges_ns[i] < to_ns; i++) {
        double seconds = MAX(timeline_overlap(timeline, i, from_ns, to_ns), 0);
        struct slice *slice = &timeline->slices[i];
        slice->startup_seconds += seconds * rates->startup_seconds;
        slice->lost_share_seconds += seconds * rates->lost_share_seconds;
        slice->working_seconds += seconds * rates->working_seconds;
        for (int kind = 0; kind < MOMENT_CLASS_COUNT; kind++)
            slice->seconds[kind] += seconds * rates->seconds[kind];
    }
}

void timeline_add_startup(const struct timeline *timeline, const struct run *run, double weight)
{
    spread(timeline, (double)(run->begun_ns - timeline->origin_ns),
           (double)(run->ready_ns - timeline->origin_ns),
           &(struct slice){.startup_seconds = weight});
}

// What some instants of one run add up to.
struct counts {
    uint64_t instants;
    uint64_t in_class[MOMENT_CLASS_COUNT];
    uint64_t workers[MOMENT_CLASS_COUNT];
};

static void add_instant(struct counts *counts, struct instant_tally tally, uint32_t workers)
{
    enum moment_class kind = moment_class_of(tally, workers);
    counts->instants++;
    counts->in_class[kind]++;
    counts->workers[kind] += tally.workers;
}

static void spread_counts(const struct timeline *timeline, double from_ns, double to_ns,
                          const struct counts *counts, uint32_t workers, double weight)
{
    struct slice rates = {0};
    double each = weight / (double)counts->instants;
    for (int kind = 0; kind < MOMENT_CLASS_COUNT; kind++) {
        double working = each * (double)counts->workers[kind] / workers;
        rates.seconds[kind] = each * (double)counts->in_class[kind];
        rates.working_seconds += kind == MOMENT_PAUSED ? 0 : working;
        if (kind == MOMENT_LOST)
            rates.lost_share_seconds = rates.seconds[kind] - working;
    }
    spread(timeline, from_ns, to_ns, &rates);
}

void timeline_add_spell(const struct timeline *timeline, double from_ns, double to_ns,
                        struct instant_tally tally, uint32_t workers, double weight)
{
    struct counts counts = {0};
    add_instant(&counts, tally, workers);
    spread_counts(timeline, from_ns, to_ns, &counts, workers, weight);
}

// The instants that are wholly within one slice are added together.
static void add_run(const struct timeline *timeline, const struct run *run, double weight)
{
    double ready_ns = (double)(run->ready_ns - timeline->origin_ns);
    double step_ns = run_instant_seconds(run) * 1e9;
    timeline_add_startup(timeline, run, weight);
    for (size_t next = 0; next < run->instant_count;) {
        double from_ns = ready_ns + (double)next * step_ns;
        double edge_ns = from_ns < timeline->edges_ns[0]
                             ? timeline->edges_ns[0]
                             : timeline->edges_ns[timeline_find(timeline, from_ns) + 1];
        struct counts counts = {0};
        do
            add_instant(&counts, run->tallies[next++], run_workers(run));
        while (next < run->instant_count && ready_ns + (double)(next + 1) * step_ns <= edge_ns);
        spread_counts(timeline, from_ns, ready_ns + (double)next * step_ns, &counts,
                      run_workers(run), weight);
    }
}

void timeline_add_runs(const struct timeline *timeline, const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++)
        add_run(timeline, runs->pdata[i], run_weight(runs->pdata[i]));
}

struct slice *timeline_slices(const GPtrArray *runs, int64_t from_ns, int64_t to_ns, size_t count)
{
    double *edges_ns = g_new0(double, count + 1);
    for (size_t i = 0; i <= count; i++)
        edges_ns[i] = (double)MAX(to_ns - from_ns, 1) * (double)i / (double)count;
    struct timeline timeline = {from_ns, count, edges_ns, g_new0(struct slice, count)};
    timeline_add_runs(&timeline, runs);
    g_free(edges_ns);
    return timeline.slices;
}
