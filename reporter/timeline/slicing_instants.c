// SPDX-License-Identifier: GPL-2.0-or-later
// Finds a program's iterations and phases in how many ranks work at each instant.
#include <math.h>

#include "reporter/timeline/slicing.h"

enum {
    LEAST_REPEATS = 3,
    LEAST_WAIT_INSTANTS = 3,
    WINDOWS = 256,
    LEAST_PHASE_WINDOWS = 6,
    MOST_PHASES = 16,
};

#define LEAST_EVENNESS 0.75
// A phase differs from its surroundings by this share of the ranks, explains this much of their
// variance, and this many times what noise would.
#define LEAST_DIFFERENCE 0.08
#define LEAST_EXPLAINED 0.4
#define LEAST_OVER_NOISE 16

static int64_t time_of(const struct run *run, double instant)
{
    return run->ready_ns + (int64_t)(instant * run_instant_seconds(run) * 1e9);
}

struct slicing *iterations_of_instants(const struct run *run, struct span span)
{
    g_autoptr(GArray) marks_ns = g_array_new(false, false, sizeof(int64_t));
    g_array_append_val(marks_ns, run->ready_ns);
    size_t waited = 0;
    size_t last = 0;
    double squared_gaps = 0;
    for (size_t i = 0; i <= run->instant_count; i++) {
        if (i < run->instant_count && run_class_at(run, i) != MOMENT_PRODUCTIVE) {
            waited++;
            continue;
        }
        if (waited >= LEAST_WAIT_INSTANTS) {
            g_array_append_vals(marks_ns, &(int64_t){time_of(run, (double)i)}, 1);
            squared_gaps += pow((double)(i - last), 2);
            last = i;
        }
        waited = 0;
    }
    guint count = marks_ns->len - 1;
    if (count < LEAST_REPEATS || 2 * last < run->instant_count ||
        evenness((double)last, squared_gaps, count) < LEAST_EVENNESS)
        return NULL;
    return slicing_of_marks("iterations", "iteration",
                            g_strdup("Each ends as most ranks go back to work after a wait."), span,
                            marks_ns);
}

struct series {
    double sums[WINDOWS + 1]; // of the share of ranks at work, over the windows before each
    double squares[WINDOWS + 1];
    double noise; // a variance
    bool cuts[WINDOWS + 1];
};

// Cuts out the stretch that differs most from the rest of a phase, if it differs enough.
static bool cut(struct series *series, int from, int to)
{
    double total = series->sums[to] - series->sums[from];
    double variance = series->squares[to] - series->squares[from] - total * total / (to - from);
    double best = MAX(LEAST_EXPLAINED * variance, LEAST_OVER_NOISE * series->noise);
    int ends[2] = {0, 0};
    for (int a = from; a < to; a += a == from ? LEAST_PHASE_WINDOWS : 1) {
        for (int b = to; b >= a + LEAST_PHASE_WINDOWS; b -= b == to ? LEAST_PHASE_WINDOWS : 1) {
            double inside = b - a;
            double outside = to - from - inside;
            double sum = series->sums[b] - series->sums[a];
            double difference = outside > 0 ? sum / inside - (total - sum) / outside : 0;
            double explained = difference * difference * inside * outside / (to - from);
            if (fabs(difference) >= LEAST_DIFFERENCE && explained > best) {
                best = explained;
                ends[0] = a;
                ends[1] = b;
            }
        }
    }
    series->cuts[ends[0]] = series->cuts[ends[1]] = true;
    return ends[1] > 0;
}

static void fill_series(struct series *series, const struct run *run)
{
    double before = 0;
    for (size_t window = 0; window < WINDOWS; window++) {
        size_t from = run->instant_count * window / WINDOWS;
        size_t to = run->instant_count * (window + 1) / WINDOWS;
        double share = 0;
        for (size_t i = from; i < to; i++)
            share += (double)run->tallies[i].workers / run_workers(run) / (double)(to - from);
        series->sums[window + 1] = series->sums[window] + share;
        series->squares[window + 1] = series->squares[window] + share * share;
        series->noise += window ? pow(share - before, 2) / 2 / (WINDOWS - 1) : 0;
        before = share;
    }
}

struct slicing *phases_of_instants(const struct run *run, struct span span)
{
    if (run->instant_count < WINDOWS)
        return NULL;
    struct series series = {.cuts = {[0] = true, [WINDOWS] = true}};
    fill_series(&series, run);

    g_autoptr(GArray) marks_ns = g_array_new(false, false, sizeof(int64_t));
    g_array_append_val(marks_ns, run->ready_ns);
    for (int from = 0; from < WINDOWS;) {
        int to = from + 1;
        while (!series.cuts[to])
            to++;
        if (marks_ns->len < MOST_PHASES && cut(&series, from, to))
            continue;
        int64_t end_ns = time_of(run, (double)run->instant_count * to / WINDOWS);
        g_array_append_vals(marks_ns, to < WINDOWS ? &end_ns : &run->ended_ns, 1);
        from = to;
    }
    if (marks_ns->len < 3)
        return NULL;
    return slicing_of_marks("phases", "phase",
                            g_strdup("Each ends where the share of ranks at work changes."), span,
                            marks_ns);
}
