// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/step_total.h"

#include "reporter/merge/network.h"
#include "reporter/merge/reason.h"
#include "reporter/merge/rollup.h"
#include "schema/base/order.h"

struct step_total step_total_new(struct merge_step *step)
{
    g_clear_pointer(&step->summary, summary_free);
    step->summary = summary_new();
    step->outcome = MERGE_SETTLED;
    return (struct step_total){
        .step = step,
        .node_indexes = g_hash_table_new(NULL, NULL),
        .node_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .opened_ns = INT64_MAX,
        .stops = suspension_total_new(),
        .energy = energy_total_new(),
        .use = use_total_new(),
        .evidence = evidence_total_new(step->summary),
        .runs = g_hash_table_new(NULL, NULL),
    };
}

void step_total_clear(struct step_total *total)
{
    g_hash_table_unref(total->node_indexes);
    g_hash_table_unref(total->node_names);
    suspension_total_clear(&total->stops);
    g_clear_pointer(&total->suspensions, g_array_unref);
    energy_total_free(total->energy);
    use_total_free(total->use);
    evidence_total_clear(&total->evidence);
    g_hash_table_unref(total->runs);
}

// The order of the additions does not matter.
static void add_obstacles(struct obstacles *all, const struct obstacles *more)
{
    for (size_t i = 0; i < OBSTACLE_ROOM; i++)
        if (strcmp(more->names[i], all->names[i]) > 0)
            memcpy(all->names[i], more->names[i], OBSTACLE_NAME_BYTES);
}

void step_total_add(struct step_total *total, const struct part *part)
{
    struct node_traffic traffic;
    total->node_count = MAX(total->node_count, part->node_count);
    g_hash_table_add(total->node_names, g_strdup(part->node));
    total->share_ppm += part->readings.node_share_ppm;
    total->lacks_share |= part->readings.node_share_ppm == 0;
    total->task_count = MAX(total->task_count, part->task_count);
    total->unrecorded_ranks += part->unrecorded_ranks;
    total->cut_short |= part->cut_short;
    total->opened_ns = MIN(total->opened_ns, part->opened_ns);
    total->closed_ns = MAX(total->closed_ns, part->closed_ns);
    total->nodes_with_ports += network_add(total->step->summary, part, &traffic);
    add_obstacles(&total->obstacles, &part->obstacles);
    total->predates_sections |= part->predates_sections;
    suspension_total_add_part(&total->stops, part);
    energy_total_add(total->energy, part);
    use_total_add(total->use, part);
    total->profiled |= !part->unprofiled;
    total->step->summary->names_stored |= part->named;
    evidence_add_part(&total->evidence, part, &traffic);
}

static int by_id(const void *left, const void *right)
{
    const struct merged_run *a = left;
    const struct merged_run *b = right;
    return ORDER(a->id, b->id);
}

// Slurm counts whole seconds, and so does usage.
static double usage_seconds(const struct step_total *total)
{
    int64_t suspended_ns =
        total->closed_ns - suspensions_cut(total->suspensions, total->closed_ns) -
        (total->opened_ns - suspensions_cut(total->suspensions, total->opened_ns));
    int64_t seconds = total->closed_ns / NS_PER_SECOND - total->opened_ns / NS_PER_SECOND;
    return fmax((double)seconds - round((double)suspended_ns / 1e9), 0);
}

static double mean_share(const struct step_total *total)
{
    return total->lacks_share
               ? 1
               : (double)total->share_ppm / 1e6 / g_hash_table_size(total->node_indexes);
}

// Open MPI's mpirun leaves the script's node out of its step, and starts the ranks there itself.
static void lend_node(struct step_total *script, struct step_total *home)
{
    g_autoptr(GList) names = g_hash_table_get_keys(script->node_names);
    if (script->step->step_id >= 0 || home->step->step_id < 0 || home->borrowed_nodes > 0 ||
        g_hash_table_contains(home->node_names, names->data))
        return;
    home->borrowed_nodes = 1;
    script->lent_seconds += mean_share(home) * usage_seconds(home);
    energy_total_borrow(home->energy, script->energy,
                        (struct interval){home->opened_ns, home->closed_ns},
                        mean_share(home) / mean_share(script));
}

void step_total_lend_node(struct step_total *total)
{
    g_autoptr(GList) runs = g_hash_table_get_keys(total->runs);
    for (const GList *item = runs; item; item = item->next)
        lend_node(total, ((struct merged_run *)item->data)->home);
}

static void report_usage(const struct step_total *total)
{
    double nodes = total->node_count + total->borrowed_nodes;
    if (!total->lacks_share && !total->cut_short)
        total->step->summary->node_hours =
            fmax(nodes * mean_share(total) * usage_seconds(total) - total->lent_seconds, 0) / 3600;
    total->step->summary->nodes = nodes;
}

// Moves the step's span to the clock of its runs, whose ranks in other steps may widen it.
static void report_span(struct step_total *total, const GPtrArray *runs)
{
    struct summary *summary = total->step->summary;
    int64_t real_opened_ns = total->opened_ns;
    int64_t real_ns = total->closed_ns - total->opened_ns;
    int64_t opened_ns = total->opened_ns = suspensions_cut(total->suspensions, total->opened_ns);
    total->closed_ns = suspensions_cut(total->suspensions, total->closed_ns);
    if (!total->predates_sections)
        summary->suspended_seconds = (double)(real_ns - (total->closed_ns - opened_ns)) / 1e9;
    EACH_POINTER(const struct run, run, runs) {
        total->opened_ns = MIN(total->opened_ns, run->begun_ns);
        total->closed_ns = MAX(total->closed_ns, run->ended_ns);
    }

    int64_t start_time = (real_opened_ns - (opened_ns - total->opened_ns)) / NS_PER_SECOND;
    summary->start_time = (double)start_time;
    if (total->cut_short)
        return;
    summary->elapsed_seconds = (double)(total->closed_ns - total->opened_ns) / 1e9;
    energy_total_report(total->energy, summary, total->suspensions, total->opened_ns,
                        total->closed_ns);
}

static void draw_findings(struct step_total *total, bool counted_elsewhere)
{
    struct merge_step *step = total->step;
    evidence_cut_suspensions(&total->evidence, total->suspensions);
    struct evidence evidence = total->evidence.evidence;
    evidence.lulls = counted_elsewhere ? NULL : evidence.lulls;
    evidence.nodes_missing =
        step->outcome == MERGE_NODES_MISSING || step->outcome == MERGE_RANKS_ELSEWHERE;
    evidence.cpus = step->outcome == MERGE_SETTLED ? evidence.cpus : NAN;
    evidence.obstacle = reason_of_obstacles(step->summary, &total->obstacles);
    findings_draw(step->summary, &evidence);
}

void step_total_summarise(struct step_total *total, bool too_large)
{
    if (too_large)
        g_hash_table_remove_all(total->runs);
    struct summary *summary = total->step->summary;
    g_autoptr(GList) touching = g_list_sort(g_hash_table_get_keys(total->runs), by_id);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    const struct step_total *other_home = NULL;
    for (const GList *item = touching; item; item = item->next) {
        const struct merged_run *merged = item->data;
        if (merged->home == total)
            g_ptr_array_add(runs, merged->run);
        else
            other_home = merged->home;
    }

    summary->unprofiled = !total->profiled;
    summary->obstructed = obstacles_foremost(&total->obstacles) != OBSTACLE_NONE;
    report_usage(total);
    report_span(total, runs);
    network_report(summary, total->nodes_with_ports >= total->node_count && !total->cut_short);
    if (runs->len > 0)
        rollup_outlines(summary, runs);

    summary->reason = reason_for_gap(total, touching, too_large);
    if (summary->reason) {
        summary->status = STATUS_PARTIAL;
    } else if (runs->len > 0) {
        summary->status = STATUS_COMPLETE;
        if (total->step->inspect)
            total->step->inspect(total->step, runs, total->opened_ns, total->closed_ns);
        rollup_measurements(summary, runs, total->opened_ns, total->closed_ns);
        evidence_add_runs(&total->evidence, summary, runs);
        summary->lost_energy_joules = summary->energy_joules * summary->lost_share;
    } else {
        summary->reason = reason_for_no_runs(total, other_home);
    }

    use_total_report(total->use, summary, total->node_count, total->suspensions,
                     (struct interval){total->opened_ns, total->closed_ns});
    draw_findings(total, runs->len == 0 && other_home);
    if (!total->step->all_ports)
        g_array_set_size(summary->ports, MIN(summary->ports->len, SUMMARY_MOST_PORTS));
}

void step_total_lend_evidence(const struct step_total *total)
{
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) runs = g_hash_table_get_keys(total->runs);
    for (const GList *item = runs; item; item = item->next) {
        struct step_total *home = ((struct merged_run *)item->data)->home;
        if (home == total || !g_hash_table_add(homes, home))
            continue;
        evidence_borrow(&home->evidence, &total->evidence);
        suspension_total_add(&home->stops, &total->stops);
        add_obstacles(&home->obstacles, &total->obstacles);
    }
}
