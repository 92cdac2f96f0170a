// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/rollup.h"

#include <math.h>

#include "reporter/merge/timeline.h"
#include "reporter/model/place.h"
#include "schema/abi/calls.h"
#include "schema/base/order.h"

#define MOST_PAUSED 0.1

struct milestone {
    int64_t ns;
    enum { RUN_BEGINS, RUN_IS_HALFWAY, RUN_ENDS } kind;
    struct run *run;
};

static int by_time(const void *left, const void *right)
{
    const struct milestone *a = left;
    const struct milestone *b = right;
    return a->ns != b->ns ? ORDER(a->ns, b->ns) : ORDER(a->kind, b->kind);
}

static void count_ranks_beside(const GPtrArray *runs)
{
    g_autoptr(GArray) milestones = g_array_new(false, false, sizeof(struct milestone));
    EACH_POINTER(struct run, run, runs) {
        const struct milestone own[] = {
            {run->begun_ns, RUN_BEGINS, run},
            {run->begun_ns + (run->ended_ns - run->begun_ns) / 2, RUN_IS_HALFWAY, run},
            {run->ended_ns, RUN_ENDS, run},
        };
        g_array_append_vals(milestones, own, G_N_ELEMENTS(own));
    }
    g_array_sort(milestones, by_time);

    uint64_t ranks = 0;
    uint64_t workers = 0;
    EACH(const struct milestone, milestone, milestones) {
        struct run *run = milestone->run;
        if (milestone->kind == RUN_BEGINS) {
            ranks += run->world_size;
            workers += run_workers(run);
        } else if (milestone->kind == RUN_ENDS) {
            ranks -= run->world_size;
            workers -= run_workers(run);
        } else {
            run->ranks_beside = ranks;
            run->workers_beside = workers;
        }
    }
}

void rollup_outlines(struct summary *summary, const GPtrArray *runs)
{
    count_ranks_beside(runs);
    double largest = -1;
    summary->runs = runs->len;
    summary->ranks = 0;
    EACH_POINTER(const struct run, run, runs) {
        summary->ranks = MAX(summary->ranks, (double)run->ranks_beside);
        if (run->pool_threads > 0)
            summary->threads = fmax(summary->threads, (double)run->workers_beside);
        double size = (double)run_workers(run) * (double)(run->ended_ns - run->begun_ns);
        if (size > largest && run->executable[0]) {
            largest = size;
            summary->executable = summary_text(summary, run->executable);
        }
    }
}

static void add_times(struct summary *summary, const GPtrArray *runs)
{
    double wall[MOMENT_CLASS_COUNT] = {0};
    summary->startup_seconds = 0;
    summary->lost_rank_seconds = 0;
    summary->deadlock_seconds = 0;
    summary->cpu_wait_seconds = 0;
    summary->margin_seconds = 0;
    summary->thread_lost_seconds = summary->serial_seconds = 0 * summary->threads;
    EACH_POINTER(const struct run, run, runs) {
        double weight = run_weight(run);
        struct run_split split = run_split(run);
        for (int kind = 0; kind < MOMENT_CLASS_COUNT; kind++)
            wall[kind] += weight * split.seconds[kind];
        summary->startup_seconds += weight * (double)(run->ready_ns - run->begun_ns) / 1e9;
        summary->lost_rank_seconds += split.lost_rank_seconds;
        summary->deadlock_seconds += weight * split.deadlock_seconds;
        double serial = weight * run_blame_seconds(run, run->role_units[ROLE_SERIAL]);
        summary->serial_seconds += serial;
        summary->thread_lost_seconds +=
            serial + weight * run_blame_seconds(run, run->role_units[ROLE_THREAD]);
        summary->cpu_wait_seconds +=
            run->cpu_waits_unknown ? NAN : weight * run_blame_seconds(run, run->cpu_wait_units);
        summary->margin_seconds =
            MAX(summary->margin_seconds, (double)margin_of_reach(run->reach) / 1e9);
    }

    summary->productive_seconds = wall[MOMENT_PRODUCTIVE];
    summary->lost_seconds = wall[MOMENT_LOST];
    summary->communication_seconds = wall[MOMENT_COMMUNICATION];
    summary->unresolved_seconds = wall[MOMENT_UNRESOLVED];
    summary->paused_seconds = wall[MOMENT_PAUSED];
    summary->lost_fraction = summary->lost_seconds / summary->elapsed_seconds;
    summary->lost_share =
        summary->lost_rank_seconds / (summary_workers(summary) * summary->elapsed_seconds);
}

// Reports multiply lost_share into node-hours, so it must stand for the whole step.
static void note_gaps(struct summary *summary, const GPtrArray *runs)
{
    uint32_t left_out = 0;
    for (guint i = 0; i < runs->len; i++)
        left_out |= ((const struct run *)runs->pdata[i])->left_out;

    bool whole = summary->paused_seconds < MOST_PAUSED * summary->elapsed_seconds;
    for (enum call_group group = 0; group < GROUP_COUNT; group++) {
        if (!(left_out >> group & 1))
            continue;
        const char *others = summary->calls_left_out;
        summary->calls_left_out = summary_printf(summary, "%s%s%s", others ? others : "",
                                                 others ? "," : "", call_group_word(group));
        whole &= !group_blocks(group) && group != GROUP_POLL;
    }
    if (left_out >> GROUP_IO & 1)
        summary->mpi_io_seconds = NAN;
    if (!whole)
        summary->lost_share = NAN;
}

static void add_efficiencies(struct summary *summary, const GPtrArray *runs)
{
    double useful = 0;
    double if_balanced = 0;
    double available = 0;
    summary->mpi_io_seconds = 0;
    summary->unfinished_ranks = 0;
    EACH_POINTER(const struct run, run, runs) {
        useful += (double)run->useful_ns;
        if_balanced += (double)run->most_useful_ns * run_workers(run);
        available += (double)run->longest_rank_ns * run_workers(run);
        summary->mpi_io_seconds += (double)run->io_ns / 1e9;
        summary->unfinished_ranks += run->unfinished_ranks;
    }
    summary->load_balance = useful / if_balanced;
    summary->communication_efficiency = if_balanced / available;
    summary->parallel_efficiency = useful / available;
}

// In seconds, over all ranks. Unlike a collective file call, it is work to the shim.
static double independent_io_seconds(const struct run *run)
{
    g_autoptr(GList) calls = g_hash_table_get_values(run->calls[EVENT_MPI]);
    double ns = 0;
    for (const GList *item = calls; item && run->io_ns > 0; item = item->next) {
        const struct run_call *call = item->data;
        ns += call_group_named(call->name) == GROUP_IO ? (double)call->ns : 0;
    }
    return fmin(ns, (double)run->useful_ns) / 1e9;
}

static void add_shares(struct summary *summary, const GPtrArray *runs)
{
    double working = 0;
    double waiting = -summary->lost_rank_seconds;
    double independent = 0;
    double in_roles = 0;
    double in_teams = 0;
    summary->role_ranks = 0;
    EACH_POINTER(const struct run, run, runs) {
        working += (double)run->useful_ns / 1e9;
        waiting += ((double)(run->running_ns - run->useful_ns) + (double)run->starting_ns) / 1e9;
        independent += independent_io_seconds(run);
        in_teams += (double)run->team_wait_ns / 1e9;
        struct role apart = roles_apart(&run->roles);
        in_roles += (double)apart.waiting_ns / 1e9;
        summary->role_ranks = MAX(summary->role_ranks, (double)apart.ranks);
    }
    waiting = fmax(waiting, 0);
    double collective = fmin(fmax(summary->mpi_io_seconds - independent, 0), waiting);
    double whole =
        isnan(summary->lost_share) ? NAN : summary_workers(summary) * summary->elapsed_seconds;
    summary->thread_wait_share = in_teams / whole + 0 * summary->threads;
    summary->stalled_share = summary_workers(summary) * summary->deadlock_seconds / whole;
    summary->waiting_share = (waiting - collective) / whole;
    summary->role_share = fmin(in_roles, waiting - collective) / whole;
    summary->mpi_io_share = (independent + collective) / whole;
    summary->working_share = (working - independent) / whole;
}

static void keep_first(GArray *list, GCompareFunc order)
{
    g_array_sort(list, order);
    g_array_set_size(list, MIN(list->len, SUMMARY_MOST_LISTED));
}

static void add_culprits(struct summary *summary, const GPtrArray *runs)
{
    struct keyed list = keyed_open(summary->culprits);
    EACH_POINTER(const struct run, run, runs) {
        double weight = run_weight(run);
        EACH(const struct rank_blame, blame, run->culprits) {
            g_autofree char *key =
                g_strdup_printf("%u %u %s", blame->rank, blame->thread, blame->node);
            struct culprit *culprit = keyed_item(&list, key);
            culprit->rank = blame->rank;
            culprit->thread = blame->thread == NO_THREAD ? NAN : (double)blame->thread;
            culprit->node = summary_text(summary, blame->node);
            culprit->seconds += weight * run_blame_seconds(run, blame->units);
        }
    }
    keyed_close(&list);
    keep_first(summary->culprits, culprit_order);
}

static void add_places(struct summary *summary, const GPtrArray *runs)
{
    struct keyed list = keyed_open(summary->places);
    EACH_POINTER(const struct run, run, runs) {
        double weight = run_weight(run);
        GHashTableIter places;
        void *key = NULL;
        void *value = NULL;
        for (g_hash_table_iter_init(&places, run->places);
             g_hash_table_iter_next(&places, &key, &value);) {
            const struct place_blame *blame = value;
            if (blame->units == 0)
                continue;
            struct blamed_place *place = keyed_item(&list, key);
            if (!place->name)
                *place = place_describe(summary, &blame->place);
            place->seconds += weight * run_blame_seconds(run, blame->units);
        }
    }
    keyed_close(&list);
    keep_first(summary->places, blamed_place_order);
}

static void add_hot_functions(struct summary *summary, const GPtrArray *runs)
{
    struct keyed list = keyed_open(summary->hot_functions);
    EACH_POINTER(const struct run, run, runs) {
        hot_code_report(run->hot, run_weight(run), summary, &list);
        summary->samples_refused |= hot_code_was_refused(run->hot);
    }
    keyed_close(&list);
    keep_first(summary->hot_functions, blamed_place_order);
}

void rollup_calls(struct summary *summary, const GPtrArray *runs, enum event_kind kind,
                  GArray *totals)
{
    struct keyed list = keyed_open(totals);
    EACH_POINTER(const struct run, run, runs) {
        GHashTableIter calls;
        void *value = NULL;
        for (g_hash_table_iter_init(&calls, run->calls[kind]);
             g_hash_table_iter_next(&calls, NULL, &value);) {
            const struct run_call *call = value;
            struct call_total *total = keyed_item(&list, call->name);
            if (!total->name)
                total->name = summary_text(summary, call->name);
            total->count += (double)call->count;
            total->seconds += (double)call->ns / 1e9;
        }
    }
    keyed_close(&list);
}

static void add_calls(struct summary *summary, const GPtrArray *runs)
{
    rollup_calls(summary, runs, EVENT_MPI, summary->calls);
    rollup_calls(summary, runs, EVENT_KERNEL, summary->kernels);
    rollup_calls(summary, runs, EVENT_REGION, summary->regions);
    summary->mpi_calls = 0;
    for (guint i = 0; i < summary->calls->len; i++)
        summary->mpi_calls += g_array_index(summary->calls, struct call_total, i).count;
    keep_first(summary->calls, call_total_order);
    keep_first(summary->kernels, call_total_order);
    keep_first(summary->regions, call_total_order);
}

static void add_percent(GArray *series, double part, double whole)
{
    double percent = round(100 * part / whole);
    g_array_append_val(series, percent);
}

static void add_timelines(struct summary *summary, const GPtrArray *runs, int64_t from_ns,
                          int64_t to_ns)
{
    g_autofree struct slice *slices = timeline_slices(runs, from_ns, to_ns, SUMMARY_SLICES);
    double seconds = (double)(to_ns - from_ns) / 1e9 / SUMMARY_SLICES;
    for (const struct slice *slice = slices; slice < slices + SUMMARY_SLICES; slice++) {
        add_percent(summary->productive_timeline, slice->seconds[MOMENT_PRODUCTIVE], seconds);
        add_percent(summary->lost_timeline, slice->seconds[MOMENT_LOST], seconds);
        add_percent(summary->communication_timeline, slice->seconds[MOMENT_COMMUNICATION], seconds);
        add_percent(summary->working_timeline, slice->working_seconds, seconds);
    }
}

void rollup_measurements(struct summary *summary, const GPtrArray *runs, int64_t from_ns,
                         int64_t to_ns)
{
    add_times(summary, runs);
    add_efficiencies(summary, runs);
    note_gaps(summary, runs);
    add_shares(summary, runs);
    add_culprits(summary, runs);
    add_places(summary, runs);
    add_hot_functions(summary, runs);
    add_timelines(summary, runs, from_ns, to_ns);
    add_calls(summary, runs);
}
