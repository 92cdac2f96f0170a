// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/step_accounts.h"

#include "reporter/query/merge/merge_job.h"
#include "reporter/usage/apportion.h"
#include "reporter/usage/program_rows.h"

struct accounts {
    struct labeller *labeller;
    const struct job *job;
    GHashTable *by_step; // struct step_account, by key_of
};

static void *key_of(int32_t id, uint32_t component)
{
    return GSIZE_TO_POINTER((uint64_t)(uint32_t)id << 32 | (id < 0 ? 0 : component));
}

static const char *labels_of(struct labeller *labeller, const struct usage *usage,
                             enum dimension dimension)
{
    struct cell cell = {
        usage->application, {[FACET_ACCOUNT] = usage->account}, .kind = usage->kind};
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    labeller_label(labeller, &cell, dimension, labels);
    g_ptr_array_add(labels, NULL);
    g_autofree char *text = g_strjoinv(", ", (char **)labels->pdata);
    return g_string_chunk_insert_const(labeller->strings, text);
}

// The time outside steps goes to the script's row.
static void add_row(void *context, struct usage *usage)
{
    struct accounts *accounts = context;
    const struct job_step *script = job_script(accounts->job);
    if (usage->kind != USAGE_STEP && !script)
        return;
    void *key = usage->kind == USAGE_STEP ? key_of(usage->step_id, usage->component)
                                          : key_of(script->id, 0);
    struct step_account *account = g_hash_table_lookup(accounts->by_step, key);
    if (!account) {
        account = g_new0(struct step_account, 1);
        account->wasted_joules = account->wasted_node_seconds = NAN;
        g_hash_table_insert(accounts->by_step, key, account);
    }
    double share = usage_wasted_share(usage);
    ledger_add(&account->ledger, usage->ledger, 1);
    if (!isnan(share))
        account->wasted_node_seconds =
            fmax(account->wasted_node_seconds, 0) + share * usage->amounts[UNIT_NODE];
    if (!isnan(share * usage->joules))
        account->wasted_joules = fmax(account->wasted_joules, 0) + share * usage->joules;
    if (!accounts->labeller || account->application)
        return;
    usage_classify(accounts->labeller, usage);
    account->application = labels_of(accounts->labeller, usage, DIMENSION_APPLICATION);
    account->motif = labels_of(accounts->labeller, usage, DIMENSION_MOTIF);
    account->area = labels_of(accounts->labeller, usage, DIMENSION_AREA);
}

static bool store_job(struct db *db, const char *cluster, struct labeller *labeller,
                      const struct job *job, GHashTable *merged, GError **error)
{
    bool any = false;
    for (const struct job *row = job; row; row = row->before)
        any |= g_hash_table_contains(merged, row);
    if (!any)
        return true;
    g_autoptr(GHashTable) by_step = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    apportion(job, &(struct apportion_rules){PERIOD_ALL, .now = time(NULL)},
              (struct usage_sink){add_row, &(struct accounts){labeller, job, by_step}});
    for (const struct job *row = job; row; row = row->before) {
        for (const struct job_step *step = row->steps; step < row->steps + row->step_count;
             step++) {
            const struct step_account *account =
                g_hash_table_lookup(by_step, key_of(step->id, step->component));
            bool is_due = job->allocation.end != 0 || g_hash_table_contains(merged, step);
            if (is_due && step->measured.summarised && step->charge.known &&
                !summaries_set_account(db, cluster, row, step,
                                       account ? account : &(struct step_account){0}, error))
                return false;
        }
    }
    return true;
}

bool step_accounts_store(struct db *db, const char *cluster, struct labeller *labeller,
                         struct job *jobs, size_t count, const GPtrArray *runs, GError **error)
{
    g_autoptr(GHashTable) merged = g_hash_table_new(NULL, NULL); // steps, and their jobs
    EACH_POINTER(const GPtrArray, run, runs) {
        EACH_POINTER(const struct step_parts, source, run) {
            g_hash_table_add(merged, (void *)source->job);
            g_hash_table_add(merged, (void *)source->step);
        }
    }
    g_autoptr(Summaries) stored = summaries_fetch(db, cluster, jobs, count, false, error);
    if (!stored || !db_run(db, error, "START TRANSACTION"))
        return false;
    for (size_t i = 0; i < count; i++)
        summaries_attach(stored, &jobs[i]);
    jobs_charge(jobs, count, time(NULL));
    for (size_t i = 0; i < count; i++)
        if (!(i + 1 < count && jobs[i + 1].before == &jobs[i]) &&
            !store_job(db, cluster, labeller, &jobs[i], merged, error))
            return false;
    return db_run(db, error, "COMMIT");
}
