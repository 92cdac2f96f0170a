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

struct cutter {
    struct slice *slices;
    size_t count;
    double width_ns;
};

// Adds `rates`, which are per second, over an interval that is counted from the first slice.
static void spread(const struct cutter *cutter, double from_ns, double to_ns,
                   const struct slice *rates)
{
    double first = CLAMP(from_ns / cutter->width_ns, 0, (double)cutter->count);
    double last = CLAMP(to_ns / cutter->width_ns, 0, (double)cutter->count);
    for (size_t i = (size_t)first; (double)i < last; i++) {
        double seconds =
            (MIN(last, (double)i + 1) - MAX(first, (double)i)) * cutter->width_ns / 1e9;
        struct slice *slice = &cutter->slices[i];
        slice->startup_seconds += seconds * rates->startup_seconds;
        slice->lost_share_seconds += seconds * rates->lost_share_seconds;
        slice->working_seconds += seconds * rates->working_seconds;
        for (int kind = 0; kind < MOMENT_CLASS_COUNT; kind++)
            slice->seconds[kind] += seconds * rates->seconds[kind];
    }
}

struct slice *timeline_slices(const GPtrArray *runs, int64_t from_ns, int64_t to_ns, size_t count)
{
    struct cutter cutter = {g_new0(struct slice, count), count,
                            (double)MAX(to_ns - from_ns, 1) / (double)count};
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        double weight = timeline_weight(runs, run);
        double ready_ns = (double)(run->ready_ns - from_ns);
        double step_ns = run_instant_seconds(run) * 1e9;
        spread(&cutter, (double)(run->begun_ns - from_ns), ready_ns,
               &(struct slice){.startup_seconds = weight});

        for (size_t j = 0; j < run->instant_count; j++) {
            enum moment_class kind = run_class_at(run, j);
            struct slice rates = {0};
            rates.seconds[kind] = weight;
            if (kind != MOMENT_PAUSED)
                rates.working_seconds = weight * run->tallies[j].workers / run->world_size;
            if (kind == MOMENT_LOST)
                rates.lost_share_seconds = weight - rates.working_seconds;
            spread(&cutter, ready_ns + (double)j * step_ns, ready_ns + (double)(j + 1) * step_ns,
                   &rates);
        }
    }
    return cutter.slices;
}
