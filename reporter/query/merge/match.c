// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/match.h"

#include "reporter/read/slurm/slurmdb.h"

// How far a node's clock may be from the controller's. The wide limit, which is MUNGE's, could
// reach a requeued job's previous run, so it applies only once the right row is overdue.
enum { NARROW_SKEW_SECONDS = 10, WIDE_SKEW_SECONDS = 300 };

static GPtrArray *list_under(GHashTable *lists, uint32_t id)
{
    GPtrArray *list = g_hash_table_lookup(lists, GUINT_TO_POINTER(id));
    if (!list) {
        list = g_ptr_array_new();
        g_hash_table_insert(lists, GUINT_TO_POINTER(id), list);
    }
    return list;
}

// Job ids wrap and step ids restart on a requeue, so the node and the time decide between rows.
static struct step_parts match(const struct stored_part *part, const GPtrArray *jobs, int64_t skew)
{
    struct step_parts best = {0};
    int64_t nearest = INT64_MAX;
    EACH_POINTER(const struct job, job, jobs) {
        for (size_t j = 0;
             job->uid == part->uid && job->allocation.nodes > 0 && j < job->step_count; j++) {
            const struct job_step *step = &job->steps[j];
            const struct allocation *when = &step->allocation;
            int64_t distance = ABS(part->opened - when->start);
            if (step->id == part->step_id && part->opened >= when->start - skew &&
                (when->end == 0 || part->opened <= when->end + skew) && distance < nearest &&
                node_list_has(step->node_list, part->node)) {
                nearest = distance;
                best = (struct step_parts){job, step, NULL};
            }
        }
    }
    return best;
}

static bool has_stub(const GPtrArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++)
        if (((const struct job *)jobs->pdata[i])->allocation.nodes == 0)
            return true;
    return false;
}

// The ranks that mpirun puts in the batch step are sent only when the job ends.
static double idle_seconds(const struct stored_part *part, const GPtrArray *jobs)
{
    double idle = part->age_seconds;
    EACH_POINTER(const struct job, job, jobs) {
        if (job->uid != part->uid || job->allocation.start == 0)
            continue;
        if (job->allocation.end == 0)
            return -1;
        idle = MIN(idle, (double)MAX(time(NULL) - job->allocation.end, 0));
    }
    return idle;
}

static void free_step_parts(void *step)
{
    g_ptr_array_unref(((struct step_parts *)step)->parts);
    g_free(step);
}

struct matching match_parts(const struct config *config, const GPtrArray *parts,
                            const struct job *jobs, size_t count)
{
    struct matching matching = {g_ptr_array_new_with_free_func(free_step_parts), g_ptr_array_new(),
                                false};
    g_autoptr(GHashTable) jobs_by_id =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) parts_by_row = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(list_under(jobs_by_id, jobs[i].id), (void *)&jobs[i]);

    for (guint i = 0; i < parts->len; i++) {
        struct stored_part *part = parts->pdata[i];
        bool overdue = part->age_seconds >= config->merge.deadline_seconds;
        const GPtrArray *rows = list_under(jobs_by_id, part->job_id);
        part->idle_seconds = idle_seconds(part, rows);
        struct step_parts found =
            match(part, rows, overdue ? WIDE_SKEW_SECONDS : NARROW_SKEW_SECONDS);
        // A step's share of its job's nodes is known only once it has ended.
        if (!found.step || (found.step->allocation.end == 0 && !overdue)) {
            matching.met_stub |=
                part->age_seconds <= STUB_WAIT_SECONDS && (found.step || has_stub(rows));
            g_ptr_array_add(matching.unmatched, part);
            continue;
        }
        found.parts = g_hash_table_lookup(parts_by_row, found.step);
        if (!found.parts) {
            found.parts = g_ptr_array_new();
            g_hash_table_insert(parts_by_row, (void *)found.step, found.parts);
            g_ptr_array_add(matching.steps, g_memdup2(&found, sizeof found));
        }
        g_ptr_array_add(found.parts, part);
    }
    return matching;
}

void matching_clear(struct matching *matching)
{
    g_ptr_array_unref(matching->steps);
    g_ptr_array_unref(matching->unmatched);
}
