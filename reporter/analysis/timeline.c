// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/timeline.h"

double timeline_ranks_beside(const GPtrArray *runs, const struct run *run)
{
    int64_t middle_ns = run->begun_ns + (run->ended_ns - run->begun_ns) / 2;
    double ranks = 0;
    for (guint i = 0; i < runs->len; i++) {
        const struct run *other = runs->pdata[i];
        if (other->begun_ns <= middle_ns && middle_ns <= other->ended_ns)
            ranks += other->world_size;
    }
    return ranks;
}

double timeline_weight(const GPtrArray *runs, const struct run *run)
{
    return run->world_size / timeline_ranks_beside(runs, run);
}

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

void timeline_add_spell(const struct timeline *timeline, double from_ns, double to_ns,
                        struct instant_tally tally, uint32_t world_size, double weight)
{
    enum moment_class kind = moment_class_of(tally, world_size);
    struct slice rates = {0};
    rates.seconds[kind] = weight;
    if (kind != MOMENT_PAUSED)
        rates.working_seconds = weight * tally.workers / world_size;
    if (kind == MOMENT_LOST)
        rates.lost_share_seconds = weight - rates.working_seconds;
    spread(timeline, from_ns, to_ns, &rates);
}

void timeline_add_runs(const struct timeline *timeline, const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        double weight = timeline_weight(runs, run);
        double ready_ns = (double)(run->ready_ns - timeline->origin_ns);
        double step_ns = run_instant_seconds(run) * 1e9;
        timeline_add_startup(timeline, run, weight);
        for (size_t j = 0; j < run->instant_count; j++)
            timeline_add_spell(timeline, ready_ns + (double)j * step_ns,
                               ready_ns + (double)(j + 1) * step_ns, run->tallies[j],
                               run->world_size, weight);
    }
}

struct slice *timeline_slices(const GPtrArray *runs, int64_t from_ns, int64_t to_ns, size_t count)
{
    double *edges_ns = g_new(double, count + 1);
    for (size_t i = 0; i <= count; i++)
        edges_ns[i] = (double)MAX(to_ns - from_ns, 1) * (double)i / (double)count;
    struct timeline timeline = {from_ns, count, edges_ns, g_new0(struct slice, count)};
    timeline_add_runs(&timeline, runs);
    g_free(edges_ns);
    return timeline.slices;
}
