// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/merge_pass.h"

#include "reporter/query/charge.h"
#include "reporter/query/merge/digest_pass.h"
#include "reporter/query/merge/match.h"
#include "reporter/query/merge/merge_threads.h"
#include "reporter/query/merge/roll_pass.h"
#include "reporter/query/merge/step_accounts.h"
#include "reporter/query/selection.h"
#include "reporter/read/slurm/admin_comment.h"
#include "reporter/store/merge_lock.h"
#include "reporter/store/migrate.h"
#include "schema/base/order.h"

enum {
    BATCH_JOBS = 500,
    MOST_COMPONENTS = 128, // of a heterogeneous job, whose ids follow each other
};

struct batch {
    struct db *db;
    const struct config *config;
    struct slurmdb *slurm;
    struct merge_threads *pool;
    struct digest_pass digests;
    struct merge_report *report;
    struct labeller *labeller; // once it is needed
    GHashTable *parents;       // of accounts, for the labeller
    GError *digest_fault;      // ends the digests, and not the merge
    GPtrArray *parts;          // those of its parts that may need something done
    bool is_last;
    bool met_stub;
    uint32_t first_job_id;
    uint32_t next_job_id;
};

static bool is_expired(const struct batch *batch, const struct stored_part *part)
{
    return part->idle_seconds >= batch->config->merge.keep_days * DAY_SECONDS;
}

static void leave_unmatched(struct batch *batch, const GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++) {
        const struct stored_part *part = parts->pdata[i];
        g_autoptr(GError) fault = NULL;
        if (part->age_seconds < batch->config->merge.deadline_seconds || !is_expired(batch, part))
            batch->report->counts.parts_waiting++;
        else if (parts_set_aside(batch->db, part, "Slurm's accounting has no such step", &fault))
            batch->report->counts.parts_set_aside++;
        else
            merge_failure_add(batch->report->failures, batch->db, &(GPtrArray){parts->pdata + i, 1},
                              fault->message);
    }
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
static void group_steps(struct batch *batch, const struct summaries *existing, GPtrArray *steps,
                        GPtrArray *runs)
{
    g_ptr_array_sort(steps, by_job_run);
    for (guint first = 0, next = 0; first < steps->len; first = next) {
        uint32_t leader_id = ((struct step_parts *)steps->pdata[first])->job->leader_id;
        while (next < steps->len && by_job_run(steps->pdata + first, steps->pdata + next) == 0)
            next++;
        // The batch may have ended among the components of its last job.
        if (next == steps->len && !batch->is_last && leader_id > batch->first_job_id) {
            batch->next_job_id = MIN(batch->next_job_id, leader_id);
            break;
        }

        g_autoptr(GPtrArray) open = g_ptr_array_new();
        for (guint i = first; i < next; i++) {
            struct step_parts *step = steps->pdata[i];
            g_autoptr(GError) fault = NULL;
            // A node that died before it could note a delivery sends the part again.
            if (!summaries_settled(existing, step->job, step->step))
                g_ptr_array_add(open, step);
            else if (!parts_drop(batch->db, step->parts, &fault))
                merge_failure_add(batch->report->failures, batch->db, step->parts, fault->message);
        }
        if (open->len > 0)
            g_ptr_array_add(runs, g_steal_pointer(&open));
    }
}

static void write_digests_until(struct batch *batch, uint64_t limit)
{
    if (!batch->digest_fault)
        digest_pass_until(&batch->digests, limit, &batch->slurm, &batch->digest_fault);
}

// A site's file that cannot be read costs the views only their labels.
static struct labeller *labeller_for(struct batch *batch)
{
    GError **trouble = &batch->report->label_trouble;
    if (batch->labeller || *trouble)
        return batch->labeller;
    batch->labeller = labeller_of_site(batch->config, true, trouble);
    if (batch->labeller && batch->labeller->areas && batch->slurm) {
        batch->labeller->parents = batch->parents =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        if (!slurmdb_account_tree(batch->slurm, batch->parents, trouble))
            g_clear_pointer(&batch->labeller, labeller_free);
    }
    return batch->labeller;
}

// While the pool merges these jobs, this thread writes the digests of those before them.
static bool merge_batch(void *context, struct job *jobs, size_t count, GError **error)
{
    struct batch *batch = context;
    g_auto(Matching) matching = match_parts(batch->config, batch->parts, jobs, count);
    batch->met_stub |= matching.met_stub;

    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Summaries) existing =
        summaries_fetch(batch->db, batch->config->cluster, jobs, count, false, error);
    if (!existing)
        return false;
    for (size_t i = 0; i < count; i++)
        summaries_attach(existing, &jobs[i]);
    charge_jobs(batch->config, &batch->digests.controller, jobs, count);
    leave_unmatched(batch, matching.unmatched);
    group_steps(batch, existing, matching.steps, runs);
    if (!roll_pass_forget(batch->db, batch->config, runs, error) ||
        !merge_threads_start(batch->pool, runs, error))
        return false;
    write_digests_until(batch, batch->first_job_id);
    return merge_threads_finish(batch->pool, &batch->report->counts, batch->report->failures,
                                error) &&
           (runs->len == 0 || step_accounts_store(batch->db, batch->config->cluster,
                                                  labeller_for(batch), jobs, count, runs, error));
}

// Parts that are only kept can be a week's, and slurmdbd need not be asked of them at every pass.
// They matter once they expire, or when another comes for their job or any component of it.
static GPtrArray *choose_parts(const struct batch *batch, GArray *listed)
{
    g_autoptr(GArray) lively = g_array_new(false, false, sizeof(int64_t)); // job ids, rising
    for (guint i = 0; i < listed->len; i++) {
        const struct stored_part *part = &g_array_index(listed, struct stored_part, i);
        // The last job's other components may be in the next batch.
        if (!part->kept || is_expired(batch, part) || (i + 1 == listed->len && !batch->is_last))
            g_array_append_vals(lively, &(int64_t){part->job_id}, 1);
    }

    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0, next = 0; i < listed->len; i++) {
        struct stored_part *part = &g_array_index(listed, struct stored_part, i);
        while (next < lively->len &&
               g_array_index(lively, int64_t, next) + MOST_COMPONENTS <= part->job_id)
            next++;
        if (next < lively->len &&
            g_array_index(lively, int64_t, next) - MOST_COMPONENTS < part->job_id)
            g_ptr_array_add(chosen, part);
    }
    return chosen;
}

static bool merge_chosen(struct batch *batch, GError **error)
{
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(struct job_selector));
    const struct stored_part *const *parts = (const struct stored_part *const *)batch->parts->pdata;
    for (guint i = 0; i < batch->parts->len; i++) {
        struct job_selector job = job_selector(parts[i]->job_id);
        if (i == 0 || job.id != parts[i - 1]->job_id)
            g_array_append_val(wanted, job);
    }
    if (!batch->slurm)
        batch->slurm = slurmdb_open(batch->config->cluster, error);
    return batch->slurm &&
           slurmdb_select(batch->slurm, wanted, (struct job_sink){merge_batch, batch}, error);
}

static bool merge_batches(struct batch *batch, GError **error)
{
    while (!batch->is_last) {
        g_autoptr(GArray) listed =
            parts_list(batch->db, batch->config->cluster, batch->next_job_id, BATCH_JOBS, error);
        if (!listed || listed->len == 0)
            return listed != NULL;

        const struct stored_part *parts = (const struct stored_part *)listed->data;
        unsigned jobs = 1;
        for (guint i = 1; i < listed->len; i++)
            jobs += parts[i].job_id != parts[i - 1].job_id;
        batch->first_job_id = parts[0].job_id;
        batch->next_job_id = parts[listed->len - 1].job_id + 1;
        batch->is_last = jobs < BATCH_JOBS;

        g_autoptr(GPtrArray) chosen = choose_parts(batch, listed);
        batch->parts = chosen;
        if (chosen->len > 0 && !merge_chosen(batch, error))
            return false;
    }
    return true;
}

// Goes over the parts again while one may only be waiting for a row of Slurm's.
static bool merge_patiently(struct batch *batch, GError **error)
{
    gint64 patience = g_get_monotonic_time() + STUB_WAIT_SECONDS * G_TIME_SPAN_SECOND;
    for (;;) {
        batch->is_last = batch->met_stub = false;
        batch->next_job_id = 0;
        batch->digests.last_id = 0;
        batch->report->counts.parts_waiting = 0;
        g_array_set_size(batch->report->failures, 0);
        if (!merge_batches(batch, error))
            return false;
        if (!batch->met_stub || g_get_monotonic_time() > patience)
            return true;
        g_usleep(G_USEC_PER_SEC / 4);
        if (!admin_comment_commit(batch->slurm, error))
            return false;
    }
}

static void clear_failure(void *failure)
{
    g_free(((struct merge_failure *)failure)->cause);
}

static int by_job_id(const void *left, const void *right)
{
    return ORDER(((const struct merge_failure *)left)->job_id,
                 ((const struct merge_failure *)right)->job_id);
}

bool merge_pass(const struct config *config, struct merge_options options,
                struct merge_report *report, GError **error)
{
    report->failures = g_array_new(false, false, sizeof(struct merge_failure));
    g_array_set_clear_func(report->failures, clear_failure);
    g_autoptr(Db) lock = merge_lock_take(config, error);
    g_autoptr(Db) db = lock ? store_connect(config, DB_MERGE, error) : NULL;
    if (!db || (options.retry && !parts_bring_back(db, config->cluster, error)))
        return false;

    g_autoptr(MergeThreads) pool = merge_threads_new(config);
    struct batch batch = {.db = db,
                          .config = config,
                          .pool = pool,
                          .digests = {db, config, .trouble = &report->digest_trouble},
                          .report = report};
    bool merged = merge_patiently(&batch, error);
    if (merged)
        write_digests_until(&batch, UINT64_C(1) << 32);
    if (batch.digest_fault)
        g_propagate_error(merged ? error : NULL, batch.digest_fault);
    g_array_sort(report->failures, by_job_id);
    digest_pass_clear(&batch.digests);
    g_clear_pointer(&batch.labeller, labeller_free);
    g_clear_pointer(&batch.parents, g_hash_table_unref);
    g_clear_pointer(&batch.slurm, slurmdb_close);
    if (merged && (config->serve.listen || options.roll_up))
        roll_pass(db, config, options.roll_up, &report->days_rolled, &report->roll_trouble);
    return merged && !batch.digest_fault;
}

void merge_report_clear(struct merge_report *report)
{
    g_clear_pointer(&report->failures, g_array_unref);
    g_clear_error(&report->digest_trouble);
    g_clear_error(&report->label_trouble);
    g_clear_error(&report->roll_trouble);
}
