// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/reason.h"

const char *reason_of_obstacles(struct summary *summary, const struct obstacles *obstacles)
{
    char text[OBSTACLE_TEXT_BYTES];
    // A newer node may have noted one that has no name here.
    enum obstacle foremost = obstacles_foremost(obstacles);
    for (unsigned obstacle = foremost ? foremost : OBSTACLE_COUNT; obstacle < OBSTACLE_ROOM;
         obstacle++) {
        if (obstacles->names[obstacle][0]) {
            obstacle_describe(obstacle, obstacles->names[obstacle], text);
            return summary_text(summary, text);
        }
    }
    return NULL;
}

static const char *with_obstacles(struct summary *summary, const char *missing,
                                  const struct obstacles *obstacles)
{
    const char *obstacle = reason_of_obstacles(summary, obstacles);
    return obstacle ? summary_printf(summary, "%s; %s", missing, obstacle) : missing;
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

const char *reason_for_no_runs(const struct step_total *total, const struct step_total *other_home)
{
    struct summary *summary = total->step->summary;
    if (summary->unprofiled)
        return REASON_UNPROFILED;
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

const char *reason_for_gap(struct step_total *total, const GList *runs, bool too_large)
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
            gap = with_obstacles(step->summary, gap, &total->obstacles);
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
