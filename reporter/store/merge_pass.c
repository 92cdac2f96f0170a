// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/merge_pass.h"

#include "reporter/source/slurm/admin_comment.h"
#include "reporter/store/digest_pass.h"
#include "reporter/store/merge_crew.h"
#include "reporter/store/migrate.h"
#include "schema/order.h"

enum {
    BATCH_JOBS = 500,
    LOCK_WAIT_SECONDS = 600,
    // How far a node's clock may be from the controller's. The wide limit, which is MUNGE's, could
    // reach a requeued job's previous run, so it applies only once the right row is overdue.
    NARROW_SKEW_SECONDS = 10,
    WIDE_SKEW_SECONDS = 300,
    // Up to Slurm 24.05, a new job's row can stay a stub, with no owner or nodes, for 5 seconds.
    STUB_WAIT_SECONDS = 6,
};

struct batch {
    struct db *db;
    const struct config *config;
    struct slurmdb *slurm;
    struct merge_crew *crew;
    struct digest_pass digests;
    struct merge_counts *counts;
    GArray *parts;
    bool is_last;
    bool met_stub;
    uint32_t next_job_id;
};

static GPtrArray *list_under(GHashTable *lists, void *key)
{
    GPtrArray *list = g_hash_table_lookup(lists, key);
    if (!list) {
        list = g_ptr_array_new();
        g_hash_table_insert(lists, key, list);
    }
    return list;
}

static GHashTable *lists_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

// Job ids wrap and step ids restart on a requeue, so the node and the time decide between rows.
static struct step_parts match(const struct stored_part *part, const GPtrArray *jobs, int64_t skew)
{
    struct step_parts best = {0};
    int64_t nearest = INT64_MAX;
    for (guint i = 0; i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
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

static void free_step_parts(void *step)
{
    g_ptr_array_unref(((struct step_parts *)step)->parts);
    g_free(step);
}

static bool leave_unmatched(struct batch *batch, const struct stored_part *part,
                            const GPtrArray *jobs, GError **error)
{
    for (guint i = 0; i < jobs->len && part->age_seconds <= STUB_WAIT_SECONDS; i++)
        batch->met_stub |= ((const struct job *)jobs->pdata[i])->allocation.nodes == 0;
    if (part->age_seconds < batch->config->merge.deadline_seconds ||
        part->age_seconds < batch->config->merge.keep_days * DAY_SECONDS) {
        batch->counts->parts_waiting++;
        return true;
    }
    batch->counts->parts_set_aside++;
    return parts_set_aside(batch->db, part, "Slurm's accounting has no such step", error);
}

// Sorts the batch's parts into `steps`, which owns one struct step_parts for each step row.
static bool match_all(struct batch *batch, struct job *jobs, size_t count, GPtrArray *steps,
                      GError **error)
{
    g_autoptr(GHashTable) jobs_by_id = lists_new();
    g_autoptr(GHashTable) parts_by_row = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        jobs[i].shape = config_shape(batch->config, jobs[i].partition);
        g_ptr_array_add(list_under(jobs_by_id, GUINT_TO_POINTER(jobs[i].id)), &jobs[i]);
    }

    for (guint i = 0; i < batch->parts->len; i++) {
        struct stored_part *part = &g_array_index(batch->parts, struct stored_part, i);
        bool overdue = part->age_seconds >= batch->config->merge.deadline_seconds;
        const GPtrArray *rows = list_under(jobs_by_id, GUINT_TO_POINTER(part->job_id));
        struct step_parts found =
            match(part, rows, overdue ? WIDE_SKEW_SECONDS : NARROW_SKEW_SECONDS);
        if (!found.step) {
            if (!leave_unmatched(batch, part, rows, error))
                return false;
            continue;
        }
        found.parts = g_hash_table_lookup(parts_by_row, found.step);
        if (!found.parts) {
            found.parts = g_ptr_array_new();
            g_hash_table_insert(parts_by_row, (void *)found.step, found.parts);
            g_ptr_array_add(steps, g_memdup2(&found, sizeof found));
        }
        g_ptr_array_add(found.parts, part);
    }
    return true;
}

static uint32_t first_job_id(const struct batch *batch)
{
    return g_array_index(batch->parts, struct stored_part, 0).job_id;
}

// The components of a heterogeneous job start in the same second, and a requeued job in another.
static int by_job_run(const void *left, const void *right)
{
    const struct job *a = (*(struct step_parts *const *)left)->job;
    const struct job *b = (*(struct step_parts *const *)right)->job;
    if (a->leader_id != b->leader_id)
        return a->leader_id < b->leader_id ? -1 : 1;
    int64_t apart = a->allocation.start - b->allocation.start;
    return ABS(apart) <= 1 ? 0 : ORDER(apart, 0);
}

// Adds to `runs` an array of the steps still to be merged for each run of a job.
static bool group_steps(struct batch *batch, const struct summaries *existing, GPtrArray *steps,
                        GPtrArray *runs, GError **error)
{
    g_ptr_array_sort(steps, by_job_run);

    for (guint first = 0, next = 0; first < steps->len; first = next) {
        uint32_t leader_id = ((struct step_parts *)steps->pdata[first])->job->leader_id;
        while (next < steps->len && by_job_run(steps->pdata + first, steps->pdata + next) == 0)
            next++;
        // The batch may have ended among the components of its last job.
        if (next == steps->len && !batch->is_last && leader_id > first_job_id(batch)) {
            batch->next_job_id = MIN(batch->next_job_id, leader_id);
            break;
        }

        GPtrArray *open = g_ptr_array_new();
        g_ptr_array_add(runs, open);
        for (guint i = first; i < next; i++) {
            struct step_parts *step = steps->pdata[i];
            // A node that died before it could note a delivery sends the part again.
            if (!summaries_settled(existing, step->job, step->step))
                g_ptr_array_add(open, step);
            else if (!parts_drop(batch->db, step->parts, error))
                return false;
        }
    }
    return true;
}

// While the crew merges these jobs, this thread writes the digests of those before them.
static bool merge_batch(void *context, struct job *jobs, size_t count, GError **error)
{
    struct batch *batch = context;
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(free_step_parts);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Summaries) existing =
        summaries_fetch(batch->db, batch->config->cluster, jobs, count, false, error);
    if (!existing || !match_all(batch, jobs, count, steps, error) ||
        !group_steps(batch, existing, steps, runs, error) ||
        !merge_crew_start(batch->crew, runs, error))
        return false;
    bool written = digest_pass_until(&batch->digests, first_job_id(batch), &batch->slurm, error);
    return merge_crew_finish(batch->crew, batch->counts, written ? error : NULL) && written;
}

static bool take_lock(struct db *db, const struct config *config, GError **error)
{
    g_autoptr(MYSQL_RES) rows =
        db_query(db, error, "SELECT GET_LOCK(SHA1(CONCAT(DATABASE(), ' merge ', %s)), %d)",
                 db_quote(db, config->cluster), LOCK_WAIT_SECONDS);
    return rows &&
           (g_strcmp0(mysql_fetch_row(rows)[0], "1") == 0 ||
            FAIL(error, "another merge has been running for %d seconds", LOCK_WAIT_SECONDS));
}

static bool merge_batches(struct batch *batch, GError **error)
{
    const char *cluster = batch->config->cluster;
    while (!batch->is_last) {
        g_autoptr(GArray) parts =
            parts_list(batch->db, cluster, batch->next_job_id, BATCH_JOBS, error);
        if (!parts || parts->len == 0)
            return parts != NULL;

        g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(struct job_selector));
        for (guint i = 0; i < parts->len; i++) {
            struct job_selector job =
                job_selector(g_array_index(parts, struct stored_part, i).job_id);
            if (job.id >= batch->next_job_id)
                g_array_append_val(wanted, job);
            batch->next_job_id = job.id + 1;
        }
        batch->parts = parts;
        batch->is_last = wanted->len < BATCH_JOBS;
        if (!batch->slurm)
            batch->slurm = slurmdb_open(cluster, error);
        if (!batch->slurm ||
            !slurmdb_select(batch->slurm, wanted, (struct job_sink){merge_batch, batch}, error))
            return false;
    }
    return true;
}

// Goes over the parts again while one may only be waiting for its job's row.
static bool merge_patiently(struct batch *batch, GError **error)
{
    gint64 patience = g_get_monotonic_time() + STUB_WAIT_SECONDS * G_TIME_SPAN_SECOND;
    for (;;) {
        batch->is_last = batch->met_stub = false;
        batch->next_job_id = 0;
        batch->digests.last_id = 0;
        batch->counts->parts_waiting = 0;
        if (!merge_batches(batch, error))
            return false;
        if (!batch->met_stub || g_get_monotonic_time() > patience)
            return digest_pass_until(&batch->digests, UINT64_C(1) << 32, &batch->slurm, error);
        g_usleep(G_USEC_PER_SEC / 4);
        if (!admin_comment_commit(batch->slurm, error))
            return false;
    }
}

bool merge_pass(const struct config *config, struct merge_counts *counts, GError **digest_trouble,
                GError **error)
{
    g_autoptr(Db) db = store_connect(config, DB_MERGE, error);
    if (!db || !take_lock(db, config, error))
        return false;

    g_autoptr(MergeCrew) crew = merge_crew_new(config);
    struct batch batch = {.db = db,
                          .config = config,
                          .crew = crew,
                          .digests = {db, config, .trouble = digest_trouble},
                          .counts = counts};
    bool merged = merge_patiently(&batch, error);
    g_clear_pointer(&batch.slurm, slurmdb_close);
    return merged;
}
