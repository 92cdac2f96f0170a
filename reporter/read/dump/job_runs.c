// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/dump/job_runs.h"

#include "reporter/model/numbering.h"
#include "schema/abi/instant.h"
#include "schema/base/order.h"

enum { LEAST_ROWS_A_SWEEP = 256, MOST_HELD = 250 * 1000, MOST_SPARE_STEPS = 8 };

struct held {
    struct job_builder builder;
    uint32_t number; // among the known runs; UNNUMBERED if it cannot be told from others
    bool is_running;
    bool is_windowed; // sacct lists only the steps that overlap the time it was asked for
    bool awaits_more; // an earlier dump had only a part of it
    GArray *periods;  // that the dumps stand for, once there are several
};

#define UNNUMBERED UINT32_MAX

struct known_run {
    uint64_t traits;
    struct held *held; // NULL once it is passed on
};

struct job_runs {
    struct job_sink sink;
    struct numbering numbers;
    GArray *known; // struct known_run
    GPtrArray *held;
    GPtrArray *spare;     // struct held, passed on and kept for their memory
    struct held *newest;  // NULL once its steps have been noted
    struct period window; // lies within the time that sacct was asked for
    size_t rows_to_sweep;
    size_t repeats;
};

#define NO_WINDOW ((struct period){INT64_MAX, 0})

static void free_held(void *data)
{
    struct held *held = data;
    job_builder_clear(&held->builder);
    g_clear_pointer(&held->periods, g_array_unref);
    g_free(held);
}

struct job_runs *job_runs_new(struct job_sink sink)
{
    struct job_runs *runs = g_new(struct job_runs, 1);
    *runs = (struct job_runs){sink,
                              numbering_new(),
                              g_array_new(false, false, sizeof(struct known_run)),
                              g_ptr_array_new(),
                              g_ptr_array_new_with_free_func(free_held),
                              .window = NO_WINDOW,
                              .rows_to_sweep = LEAST_ROWS_A_SWEEP};
    return runs;
}

void job_runs_free(struct job_runs *runs)
{
    for (guint i = 0; i < runs->held->len; i++)
        free_held(runs->held->pdata[i]);
    numbering_clear(&runs->numbers);
    g_array_unref(runs->known);
    g_ptr_array_unref(runs->held);
    g_ptr_array_unref(runs->spare);
    g_free(runs);
}

// Gives `run` the traits that only `other` has. False if they differ in any.
static bool merge_traits(struct run_identity *run, struct run_identity other)
{
    for (size_t i = 0; i < G_N_ELEMENTS(run->traits); i++)
        if (run->traits[i] && other.traits[i] && run->traits[i] != other.traits[i])
            return false;
    run->all_traits |= other.all_traits;
    return true;
}

static struct known_run *known_at(const struct job_runs *runs, uint32_t number)
{
    return &g_array_index(runs->known, struct known_run, number);
}

// Sets the run's number, and returns whether it is new.
static bool note_run(struct job_runs *runs, struct run_identity run, uint32_t *number)
{
    for (;; run.key = scramble(run.key + run.all_traits + 1)) {
        *number = numbering_find(&runs->numbers, run.key);
        bool is_new = *number == runs->known->len;
        if (is_new)
            g_array_append_val(runs->known, (struct known_run){0});
        struct known_run *known = known_at(runs, *number);
        if (merge_traits(&run, (struct run_identity){.all_traits = known->traits})) {
            known->traits = run.all_traits;
            return is_new;
        }
    }
}

static struct period period_of(const struct job *job)
{
    return (struct period){job->covered.start, job->covered.end ? job->covered.end : INT64_MAX};
}

static int by_start(const void *left, const void *right)
{
    return ORDER(((const struct period *)left)->start, ((const struct period *)right)->start);
}

static int by_id_latest_first(const void *left, const void *right)
{
    const struct job_step *a = left;
    const struct job_step *b = right;
    if (a->id != b->id || a->component != b->component)
        return a->id != b->id ? ORDER(a->id, b->id) : ORDER(a->component, b->component);
    int running = text_is(a->allocation.state, "RUNNING") - text_is(b->allocation.state, "RUNNING");
    return running ? running
                   : ORDER(b->allocation.end - b->allocation.start,
                           a->allocation.end - a->allocation.start);
}

static void drop_repeated_steps(GArray *steps)
{
    g_array_sort(steps, by_id_latest_first);
    struct job_step *all = (struct job_step *)steps->data;
    guint kept = 0;
    for (guint i = 0; i < steps->len; i++)
        if (kept == 0 || all[i].id != all[kept - 1].id ||
            all[i].component != all[kept - 1].component)
            all[kept++] = all[i];
    g_array_set_size(steps, kept);
}

// Once for each stretch of time that the dumps stand for.
static bool pass_on(struct held *held, GError **error)
{
    if (!held->periods)
        return job_builder_flush(&held->builder, error);
    drop_repeated_steps(held->builder.steps);
    g_array_sort(held->periods, by_start);
    const struct period *next = (const struct period *)held->periods->data;
    const struct period *end = next + held->periods->len;
    while (next < end) {
        struct period stretch = *next;
        for (; next < end && next->start <= stretch.end; next++)
            stretch.end = MAX(stretch.end, next->end);
        held->builder.job.covered =
            (struct period){stretch.start, stretch.end == INT64_MAX ? 0 : stretch.end};
        held->builder.open = true;
        if (!job_builder_flush(&held->builder, error))
            return false;
    }
    return true;
}

static bool is_whole(const struct held *held)
{
    const struct job *job = &held->builder.job;
    struct period period = period_of(job);
    return held->number == UNNUMBERED ||
           (!held->is_running && period.start <= job->allocation.start &&
            period.end > job->allocation.end);
}

static bool may_lack_steps(const struct job_runs *runs, const struct held *held)
{
    const struct allocation *allocation = &held->builder.job.allocation;
    return held->is_windowed && (held->awaits_more || allocation->start < runs->window.start ||
                                 allocation->end > runs->window.end);
}

// Each step that sacct lists overlaps the time that it was asked for.
static void note_steps(struct job_runs *runs)
{
    const struct held *held = g_steal_pointer(&runs->newest);
    for (guint i = 0; held && i < held->builder.steps->len; i++) {
        const struct allocation *step =
            &g_array_index(held->builder.steps, struct job_step, i).allocation;
        runs->window.start = MIN(runs->window.start, step->end);
        runs->window.end = MAX(runs->window.end, step->start);
        runs->rows_to_sweep -= runs->rows_to_sweep > 0;
    }
}

// Passes on the runs to which nothing can be added. The rows of a resized job stay in order.
static bool sweep(struct job_runs *runs, bool at_end, GError **error)
{
    g_autoptr(GHashTable) resized = g_hash_table_new(NULL, NULL);
    bool crowded = runs->held->len >= MOST_HELD;
    bool passed = true;
    guint kept = 0;
    for (guint i = 0; i < runs->held->len; i++) {
        struct held *held = runs->held->pdata[i];
        void *id = GUINT_TO_POINTER(held->builder.job.id);
        if (!at_end && (!is_whole(held) || (may_lack_steps(runs, held) && !crowded) ||
                        (g_hash_table_size(resized) > 0 && g_hash_table_contains(resized, id)))) {
            runs->held->pdata[kept++] = held;
            if (text_is(held->builder.job.allocation.state, RESIZING))
                g_hash_table_add(resized, id);
            continue;
        }
        passed = passed && pass_on(held, error);
        if (held->number != UNNUMBERED)
            known_at(runs, held->number)->held = NULL;
        if (passed && !held->periods && held->builder.steps->len <= MOST_SPARE_STEPS)
            g_ptr_array_add(runs->spare, held);
        else
            free_held(held);
    }
    g_ptr_array_set_size(runs->held, (int)kept);
    runs->rows_to_sweep = MAX(kept / 4, LEAST_ROWS_A_SWEEP);
    return passed && (kept < MOST_HELD ||
                      FAIL(error, "over the limit of %d jobs that have not ended", MOST_HELD));
}

static struct held *hold(struct job_runs *runs, const struct sacct_row *row, uint32_t number)
{
    struct held *held = NULL;
    if (runs->spare->len > 0) {
        held = g_ptr_array_steal_index(runs->spare, runs->spare->len - 1);
    } else {
        held = g_new(struct held, 1);
        *held = (struct held){.builder = job_builder_new(runs->sink)};
    }
    held->number = number;
    held->is_running = row->is_running;
    held->is_windowed = number != UNNUMBERED && row->is_windowed;
    held->awaits_more = false;
    job_builder_start(&held->builder, &row->job, NULL);
    if (number != UNNUMBERED)
        known_at(runs, number)->held = held;
    g_ptr_array_add(runs->held, held);
    return held;
}

// Returns whether it overlaps one of the others.
static bool add_period(struct held *held, struct period period)
{
    if (!held->periods) {
        struct period first = period_of(&held->builder.job);
        held->periods = g_array_append_val(g_array_new(false, false, sizeof first), first);
    }
    EACH(struct period, other, held->periods) {
        if (period.start < other->end && other->start < period.end) {
            *other = (struct period){MIN(period.start, other->start), MAX(period.end, other->end)};
            return true;
        }
    }
    g_array_append_val(held->periods, period);
    return false;
}

static void merge(struct job_runs *runs, struct held *held, const struct sacct_row *row)
{
    runs->repeats += add_period(held, period_of(&row->job));
    if (!held->is_running ||
        (row->is_running && row->job.allocation.end <= held->builder.job.allocation.end))
        return;
    g_auto(JobBuilder) earlier = held->builder;
    held->builder = job_builder_new(runs->sink);
    held->is_running = row->is_running;
    job_builder_start(&held->builder, &row->job, NULL);
    held->builder.job.steps_unlisted &= earlier.job.steps_unlisted;
    // If the job has been resized since, the row before has its earlier steps, and must stay
    // before.
    const struct held *last = runs->held->pdata[runs->held->len - 1];
    if (last != held && job_follows(&row->job, &last->builder.job)) {
        g_ptr_array_remove(runs->held, held);
        g_ptr_array_add(runs->held, held);
        return;
    }
    drop_repeated_steps(earlier.steps);
    for (guint i = 0; i < earlier.steps->len; i++)
        job_builder_add(&held->builder, &g_array_index(earlier.steps, struct job_step, i));
}

bool job_runs_start(struct job_runs *runs, const struct sacct_row *row,
                    struct job_builder **builder, GError **error)
{
    *builder = NULL;
    note_steps(runs);
    if (runs->rows_to_sweep-- == 0 && !sweep(runs, false, error))
        return false;
    uint32_t number = UNNUMBERED;
    struct held *held = NULL;
    if (row->run.key == 0 || note_run(runs, row->run, &number))
        held = runs->newest = hold(runs, row, number);
    else if ((held = known_at(runs, number)->held))
        merge(runs, held, row);
    else
        runs->repeats++;
    *builder = held ? &held->builder : NULL;
    return true;
}

void job_runs_next_dump(struct job_runs *runs)
{
    note_steps(runs);
    EACH_POINTER(struct held, held, runs->held) {
        held->awaits_more = may_lack_steps(runs, held);
        held->is_windowed = held->awaits_more;
    }
    runs->window = NO_WINDOW;
}

bool job_runs_finish(struct job_runs *runs, GError **error)
{
    return sweep(runs, true, error);
}

size_t job_runs_repeats(const struct job_runs *runs)
{
    return runs->repeats;
}
