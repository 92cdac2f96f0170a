// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/merge/merge.h"

#include "reporter/analysis/findings/findings.h"
#include "reporter/analysis/job.h"
#include "reporter/analysis/merge/energy.h"
#include "reporter/analysis/merge/reason.h"
#include "reporter/analysis/merge/rollup.h"
#include "reporter/analysis/merge/suspensions.h"
#include "schema/marks.h"
#include "schema/order.h"

// Parts stay in memory between passes until they add up to this.
enum { HELD_MOST_BYTES = 32 * 1024 * 1024 };

// A step can hold a run for each of its tasks. Runs share these instants, and past this many bytes
// of their own the merge gives them up.
enum { ALL_INSTANTS = 512 * MARK_COUNT, RUNS_MOST_BYTES = 256 * 1024 * 1024 };

// What a step's parts say, other than of its runs.
struct step_total {
    struct merge_step *step;
    GHashTable *node_indexes;
    GHashTable *node_names;
    uint32_t node_count;
    uint32_t borrowed_nodes; // from its script
    uint64_t share_ppm;      // of nodes, that its usage is; summed over them
    bool lacks_share;
    double lent_seconds; // the node-seconds of a script that are its steps'
    uint32_t task_count;
    uint64_t unrecorded_ranks;
    bool cut_short;
    int64_t opened_ns;
    int64_t closed_ns;
    uint32_t nodes_with_ports;
    struct obstacles obstacles;
    bool predates_sections;
    struct suspension_total stops;
    GArray *suspensions;
    struct energy_total *energy;
    struct evidence *evidence;
    GHashTable *runs; // every run with a rank in this step
};

struct merged_run {
    uint64_t id;
    struct run *run;
    struct step_total *home;
};

struct source {
    void *handle;
    struct part *held;
};

struct merge {
    struct part_loader loader;
    GHashTable *runs; // struct merged_run, by id
    GArray *sources;  // the parts that have pieces
    size_t held_bytes;
    size_t run_bytes;
};

static bool is_too_large(const struct merge *merge)
{
    return merge->run_bytes > RUNS_MOST_BYTES;
}

static void free_merged_run(void *merged)
{
    run_free(((struct merged_run *)merged)->run);
    g_free(merged);
}

static void clear_source(void *source)
{
    g_clear_pointer(&((struct source *)source)->held, part_free);
}

static void add_totals(struct step_total *total, const struct part *part)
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
    reason_add_obstacles(&total->obstacles, &part->obstacles);
    total->predates_sections |= part->predates_sections;
    suspension_total_add_part(&total->stops, part);
    energy_total_add(total->energy, part);
    evidence_add_part(total->evidence, part, &traffic);
}

static void outline_piece(struct merge *merge, struct step_total *total, const struct part *part,
                          const struct piece *piece)
{
    struct merged_run *merged = g_hash_table_lookup(merge->runs, &piece->run);
    size_t bytes_before = merged ? merged->run->bytes : 0;
    if (!merged) {
        merged = g_new(struct merged_run, 1);
        *merged = (struct merged_run){piece->run, run_new(), total};
        merged->run->id = piece->run;
        g_hash_table_insert(merge->runs, &merged->id, merged);
    }
    // As unsigned numbers, the ids of batch and interactive steps come last.
    if ((uint32_t)total->step->step_id < (uint32_t)merged->home->step->step_id)
        merged->home = total;
    g_hash_table_add(total->runs, merged);
    run_outline(merged->run, part, piece);
    merge->run_bytes += merged->run->bytes - bytes_before;
}

static bool outline_part(struct merge *merge, struct step_total *total, void *handle,
                         GError **error)
{
    g_autoptr(Part) part = merge->loader.load(merge->loader.context, handle, error);
    if (!part)
        return false;
    if (!g_hash_table_add(total->node_indexes, GUINT_TO_POINTER(part->node_index)))
        return true;

    add_totals(total, part);
    for (guint i = 0; i < part->pieces->len && !is_too_large(merge); i++) {
        const struct piece *piece = &g_array_index(part->pieces, struct piece, i);
        outline_piece(merge, total, part, piece);
        merge->held_bytes += piece->moments->len + piece->ranks->len * sizeof(struct part_rank);
    }
    if (part->pieces->len > 0) {
        merge->held_bytes += sizeof *part + part->suspensions->len * sizeof(struct interval);
        struct source source = {handle, merge->held_bytes < HELD_MOST_BYTES ? g_steal_pointer(&part)
                                                                            : NULL};
        g_array_append_val(merge->sources, source);
    }
    return true;
}

static void blame_piece(struct merge *merge, const struct merged_run *merged,
                        const struct part *part, const struct piece *piece)
{
    size_t bytes_before = merged->run->bytes;
    evidence_add_blame(merged->home->evidence, merged->run, part->node, piece->ranks->len,
                       run_blame(merged->run, part, piece));
    merge->run_bytes += merged->run->bytes - bytes_before;
}

enum pass { PASS_COUNT, PASS_BLAME };

static bool make_pass(struct merge *merge, enum pass pass, GError **error)
{
    for (guint i = 0; i < merge->sources->len && !is_too_large(merge); i++) {
        const struct source *source = &g_array_index(merge->sources, struct source, i);
        g_autoptr(Part) loaded =
            source->held ? NULL : merge->loader.load(merge->loader.context, source->handle, error);
        const struct part *part = source->held ? source->held : loaded;
        if (!part)
            return false;

        for (guint j = 0; j < part->pieces->len; j++) {
            const struct piece *piece = &g_array_index(part->pieces, struct piece, j);
            const struct merged_run *merged = g_hash_table_lookup(merge->runs, &piece->run);
            if (pass == PASS_COUNT)
                run_count(merged->run, piece);
            else
                blame_piece(merge, merged, part, piece);
        }
    }
    return true;
}

// Those that are in no run.
static const char *find_unseen_ranks(const struct step_total *total)
{
    struct summary *summary = total->step->summary;
    if (obstacle_hides_ranks(obstacles_foremost(&total->obstacles)))
        return summary->runs > 0 ? reason_of_obstacles(summary, &total->obstacles) : NULL;
    if (total->unrecorded_ranks == 0)
        return NULL;
    return summary_printf(summary,
                          "%" G_GUINT64_FORMAT " rank%s entered MPI_Init but left no record",
                          total->unrecorded_ranks, total->unrecorded_ranks == 1 ? "" : "s");
}

static const char *why_no_runs(const struct step_total *total, const struct step_total *other_home)
{
    struct summary *summary = total->step->summary;
    if (other_home)
        return summary_printf(summary, "its ranks are counted in step %s",
                              step_label(other_home->step->step_id, NO_COMPONENT).text);
    const char *obstacle = reason_of_obstacles(summary, &total->obstacles);
    if (obstacle)
        return obstacle;
    return total->predates_sections
               ? "no MPI program was seen, and its parts are too old to say why"
               : "no MPI program ran, or MPI is linked into it statically";
}

// Why the step's lost time cannot be known; NULL if it can.
static const char *find_gap(struct step_total *total, const GList *runs, bool too_large)
{
    struct merge_step *step = total->step;
    guint reported = g_hash_table_size(total->node_indexes);
    if (reported < total->node_count) {
        step->outcome = MERGE_NODES_MISSING;
        return summary_printf(step->summary, "%u of %u nodes reported", reported,
                              total->node_count);
    }

    if (too_large)
        return "too many runs or names to merge; if its tasks were meant as one run, check srun's "
               "--mpi";

    const char *gap = NULL;
    for (; runs; runs = runs->next) {
        const struct run *run = ((const struct merged_run *)runs->data)->run;
        if (run->verdict == RUN_RANKS_MISSING) {
            bool elsewhere = run->world_size > total->task_count || step->step_id < 0;
            step->outcome =
                MAX(step->outcome, elsewhere ? MERGE_RANKS_ELSEWHERE : MERGE_RANKS_ABSENT);
            gap = summary_printf(step->summary, "%" G_GUINT64_FORMAT " of %u ranks were recorded",
                                 run->ranks_seen, run->world_size);
            gap = reason_with_obstacles(step->summary, gap, &total->obstacles);
        } else if (run->verdict == RUN_RANKS_CLASH) {
            gap = "the ranks of several runs could not be told apart";
        } else if (run->verdict == RUN_CLOCKS_APART) {
            gap = "the nodes' clocks are too far apart";
        } else if (run->too_few_instants &&
                   run->ended_ns - run->ready_ns > (total->closed_ns - total->opened_ns) / 10) {
            gap = "it was suspended for so long that too few samples of its running are left";
        }
    }
    if (total->cut_short)
        return "slurmstepd ended before the step did";
    return gap ? gap : find_unseen_ranks(total);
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

static void lend_nodes(struct step_total *total)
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
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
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

static void summarise(struct step_total *total, bool too_large)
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

    report_usage(total);
    report_span(total, runs);
    network_report(summary, total->nodes_with_ports >= total->node_count && !total->cut_short);
    if (runs->len > 0)
        rollup_outlines(summary, runs);

    summary->reason = find_gap(total, touching, too_large);
    if (summary->reason) {
        summary->status = STATUS_PARTIAL;
    } else if (runs->len > 0) {
        summary->status = STATUS_COMPLETE;
        if (total->step->inspect)
            total->step->inspect(total->step, runs, total->opened_ns, total->closed_ns);
        rollup_measurements(summary, runs, total->opened_ns, total->closed_ns);
        summary->lost_energy_joules = summary->energy_joules * summary->lost_share;
    } else {
        summary->reason = why_no_runs(total, other_home);
    }

    enum merge_outcome outcome = total->step->outcome;
    findings_draw(
        summary, total->evidence,
        (struct findings_scope){
            .runs = runs->len > 0 || !other_home ? runs : NULL,
            .nodes_missing = outcome == MERGE_NODES_MISSING || outcome == MERGE_RANKS_ELSEWHERE,
            .suspensions = total->suspensions,
            .obstacle = reason_of_obstacles(summary, &total->obstacles),
        });
    if (!total->step->all_ports)
        g_array_set_size(summary->ports, MIN(summary->ports->len, NETWORK_MOST_LISTED));
}

// Stalls, suspensions and obstacles bear on a whole run, so a step needs those of the other steps
// that its runs span.
static void lend_evidence(const struct step_total *total)
{
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) runs = g_hash_table_get_keys(total->runs);
    for (const GList *item = runs; item; item = item->next) {
        struct step_total *home = ((struct merged_run *)item->data)->home;
        if (home == total || !g_hash_table_add(homes, home))
            continue;
        evidence_borrow(home->evidence, total->evidence);
        suspension_total_add(&home->stops, &total->stops);
        reason_add_obstacles(&home->obstacles, &total->obstacles);
    }
}

static bool merge_totals(struct merge *merge, struct step_total *totals, size_t count,
                         GError **error)
{
    for (size_t i = 0; i < count; i++)
        for (guint j = 0; j < totals[i].step->parts->len; j++)
            if (!outline_part(merge, &totals[i], totals[i].step->parts->pdata[j], error))
                return false;

    for (size_t i = 0; i < count; i++)
        lend_evidence(&totals[i]);
    for (size_t i = 0; i < count; i++)
        totals[i].suspensions = suspensions_of(&totals[i].stops);

    g_autoptr(GList) runs = g_hash_table_get_values(merge->runs);
    int64_t most_instants = MIN(ALL_INSTANTS / MAX(g_hash_table_size(merge->runs), 1), MARK_COUNT);
    for (const GList *item = runs; item; item = item->next) {
        const struct merged_run *merged = item->data;
        run_settle(merged->run, most_instants, merged->home->suspensions);
    }
    if (!make_pass(merge, PASS_COUNT, error) || !make_pass(merge, PASS_BLAME, error))
        return false;

    for (size_t i = 0; i < count; i++)
        lend_nodes(&totals[i]);
    for (size_t i = 0; i < count; i++)
        summarise(&totals[i], is_too_large(merge));
    return true;
}

bool merge_steps(struct merge_step **steps, size_t count, struct part_loader loader, GError **error)
{
    struct merge merge = {
        .loader = loader,
        .runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_merged_run),
        .sources = g_array_new(false, false, sizeof(struct source)),
    };
    g_array_set_clear_func(merge.sources, clear_source);
    struct step_total *totals = g_new(struct step_total, count);
    for (size_t i = 0; i < count; i++) {
        g_clear_pointer(&steps[i]->summary, summary_free);
        steps[i]->summary = summary_new();
        steps[i]->outcome = MERGE_SETTLED;
        totals[i] = (struct step_total){
            .step = steps[i],
            .node_indexes = g_hash_table_new(NULL, NULL),
            .node_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
            .opened_ns = INT64_MAX,
            .stops = suspension_total_new(),
            .energy = energy_total_new(),
            .evidence = evidence_new(),
            .runs = g_hash_table_new(NULL, NULL),
        };
    }

    bool merged = merge_totals(&merge, totals, count, error);

    for (size_t i = 0; i < count; i++) {
        g_hash_table_unref(totals[i].node_indexes);
        g_hash_table_unref(totals[i].node_names);
        suspension_total_clear(&totals[i].stops);
        g_clear_pointer(&totals[i].suspensions, g_array_unref);
        energy_total_free(totals[i].energy);
        evidence_free(totals[i].evidence);
        g_hash_table_unref(totals[i].runs);
    }
    g_free(totals);
    g_array_unref(merge.sources);
    g_hash_table_unref(merge.runs);
    return merged;
}
