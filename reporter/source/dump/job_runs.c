// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/dump/job_runs.h"

#include "schema/instant.h"
#include "schema/order.h"

enum { MOST_HELD = 250 * 1000 };

struct held {
    struct job_builder builder; // not open once a whole and ended job has taken its place
    bool is_running;
    GArray *periods; // those that the dumps stand for
};

struct job_runs {
    struct job_builder passing;
    GHashTable *traits; // of each run so far, by its key
    GHashTable *held;   // by key
    GPtrArray *held_in_order;
    size_t repeats;
};

static void free_held(void *data)
{
    struct held *held = data;
    job_builder_clear(&held->builder);
    g_array_unref(held->periods);
    g_free(held);
}

struct job_runs *job_runs_new(struct job_sink sink)
{
    struct job_runs *runs = g_new(struct job_runs, 1);
    *runs = (struct job_runs){job_builder_new(sink), g_hash_table_new(NULL, NULL),
                              g_hash_table_new(NULL, NULL),
                              g_ptr_array_new_with_free_func(free_held), 0};
    return runs;
}

void job_runs_free(struct job_runs *runs)
{
    job_builder_clear(&runs->passing);
    g_hash_table_unref(runs->traits);
    g_hash_table_unref(runs->held);
    g_ptr_array_unref(runs->held_in_order);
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

// Notes a run, under a key that no other has, and returns whether it is new.
static bool note_run(struct job_runs *runs, struct run_identity *run)
{
    void *traits = NULL;
    while (g_hash_table_lookup_extended(runs->traits, GSIZE_TO_POINTER(run->key), NULL, &traits) &&
           !merge_traits(run, (struct run_identity){.all_traits = GPOINTER_TO_SIZE(traits)}))
        run->key = scramble(run->key + run->all_traits + 1);
    return g_hash_table_insert(runs->traits, GSIZE_TO_POINTER(run->key),
                               GSIZE_TO_POINTER(run->all_traits));
}

static struct period period_of(const struct job *job)
{
    return (struct period){job->covered.start, job->covered.end ? job->covered.end : INT64_MAX};
}

static bool is_final(const struct sacct_row *row)
{
    struct period period = period_of(&row->job);
    return !row->is_running && period.start <= row->job.allocation.start &&
           period.end > row->job.allocation.end;
}

static bool overlaps(const struct held *held, struct period period)
{
    for (guint i = 0; i < held->periods->len; i++) {
        struct period other = g_array_index(held->periods, struct period, i);
        if (period.start < other.end && other.start < period.end)
            return true;
    }
    return false;
}

static struct held *hold(struct job_runs *runs, uint64_t key)
{
    struct held *held = g_new(struct held, 1);
    *held = (struct held){job_builder_new(runs->passing.sink), true,
                          g_array_new(false, false, sizeof(struct period))};
    g_hash_table_insert(runs->held, GSIZE_TO_POINTER(key), held);
    g_ptr_array_add(runs->held_in_order, held);
    return held;
}

// Returns whether the row is a later state of the job than the one that is held.
static bool add_to_held(struct job_runs *runs, struct held *held, const struct sacct_row *row)
{
    struct period period = period_of(&row->job);
    runs->repeats += overlaps(held, period);
    g_array_append_val(held->periods, period);
    bool later = !held->builder.open ||
                 (held->is_running &&
                  (!row->is_running || row->job.allocation.end > held->builder.job.allocation.end));
    if (later) {
        held->builder.open = false;
        held->is_running = row->is_running;
    }
    return later;
}

bool job_runs_start(struct job_runs *runs, const struct sacct_row *row,
                    struct job_builder **builder, GError **error)
{
    struct run_identity run = row->run;
    bool is_new = run.key == 0 || note_run(runs, &run);
    struct held *held = is_new ? NULL : g_hash_table_lookup(runs->held, GSIZE_TO_POINTER(run.key));
    *builder = NULL;
    if (!is_new && !held) {
        runs->repeats++;
    } else if (run.key == 0 || is_final(row)) {
        *builder = &runs->passing;
        if (held) {
            runs->repeats++;
            held->builder.open = false;
            g_hash_table_remove(runs->held, GSIZE_TO_POINTER(run.key));
        }
    } else {
        if (!held && runs->held_in_order->len == MOST_HELD)
            return FAIL(error, "over the limit of %d jobs that have not ended", MOST_HELD);
        held = held ? held : hold(runs, run.key);
        *builder = add_to_held(runs, held, row) ? &held->builder : NULL;
    }
    return !*builder || job_builder_start(*builder, &row->job, error);
}

static int by_start(const void *left, const void *right)
{
    return ORDER(((const struct period *)left)->start, ((const struct period *)right)->start);
}

// Once for each stretch of time that the dumps stand for.
static bool pass_on(struct held *held, GError **error)
{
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

bool job_runs_finish(struct job_runs *runs, GError **error)
{
    bool passed = job_builder_flush(&runs->passing, error);
    for (guint i = 0; passed && i < runs->held_in_order->len; i++) {
        struct held *held = runs->held_in_order->pdata[i];
        passed = !held->builder.open || pass_on(held, error);
    }
    return passed;
}

size_t job_runs_repeats(const struct job_runs *runs)
{
    return runs->repeats;
}
