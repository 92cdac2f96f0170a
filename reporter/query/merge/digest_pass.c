// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/digest_pass.h"

#include <inttypes.h>

#include "reporter/model/digest.h"
#include "reporter/query/charge.h"
#include "reporter/query/merge/comment_field.h"
#include "reporter/store/summaries.h"

// Few jobs are written at a time, as their rows are locked meanwhile. If another tool has just
// written to one, all of them are tried again.
enum { LISTED_AT_ONCE = 500, WRITTEN_AT_ONCE = 25, MOST_TRIES = 3 };

// Up to this many steps, their summaries come in one query. Past it, only the worst are wanted.
enum { FETCHED_WHOLE = 500 };

// The rows of digest_due that are in hand.
struct listing {
    struct digest_pass *pass;
    struct slurmdb *slurm;
    const struct summaries *whole; // of the jobs being written, if they were fetched so

    GHashTable *due;   // their database indexes
    GHashTable *stale; // those of them that are old, and that Slurm has not shown
    GArray *ended;     // struct job_selector
    GString *done;     // the rows to strike off, as SQL
    bool shared;       // other tools write AdminComment
    bool undone;       // the jobs last written were rolled back
};

bool digest_note_due(struct db *db, const char *cluster, const struct job *job, GError **error)
{
    const struct db_value values[] = {db_text(cluster), db_integer(job->id),
                                      db_unsigned(job->db_index)};
    return db_execute(
        db, "INSERT IGNORE INTO digest_due (cluster, job_id, job_db_inx) VALUES (?, ?, ?)", values,
        G_N_ELEMENTS(values), error);
}

static void strike_off(struct listing *listing, uint32_t job_id, uint64_t db_index)
{
    g_string_append_printf(listing->done, " OR (job_id = %" PRIu32 " AND job_db_inx = %" PRIu64 ")",
                           job_id, db_index);
}

static bool delete_struck_off(struct listing *listing, GError **error)
{
    bool deleted =
        listing->done->len == 0 ||
        db_run(listing->pass->db, error,
               "DELETE digest_due FROM digest_due FORCE INDEX (PRIMARY) WHERE cluster = %s AND "
               "(FALSE%s)",
               db_quote(listing->pass->db, listing->pass->config->cluster), listing->done->str);
    g_string_truncate(listing->done, 0);
    return deleted;
}

static struct summary *load_summary(void *context, const struct job *job,
                                    const struct job_step *step, GError **error)
{
    const struct listing *listing = context;
    struct summary *summary = NULL;
    if (listing->whole)
        summaries_detail(listing->whole, job, step, &summary, error);
    else
        summary =
            summaries_load(listing->pass->db, listing->pass->config->cluster, job, step, error);
    if (summary && !listing->pass->config->node.publish_watts)
        summary_forget_energy(summary);
    return summary;
}

// Slurm cannot be told to write to just one of two such rows.
static bool has_twin(const struct job *job, const struct job *jobs, size_t count)
{
    for (const struct job *other = jobs; other < jobs + count; other++)
        if (other != job && other->id == job->id && other->row.state == job->row.state &&
            other->allocation.end == job->allocation.end)
            return true;
    return false;
}

// Adds the job to `written`, unless there was nothing to write or no room.
static bool write_digest(struct listing *listing, struct job *job, GPtrArray *written,
                         GError **error)
{
    g_autofree char *text =
        digest_write(job, (struct summary_loader){load_summary, listing}, error);
    if (!text)
        return false;
    struct comments comments = comments_for(job, text, listing->shared);
    if (!comments.admin && !comments.system)
        return true;
    g_ptr_array_add(written, job);
    return admin_comment_set(listing->slurm, job, comments, &listing->pass->denied, error);
}

// Slurm has no conditional write, but it can undo one.
static bool commit_unless_raced(struct listing *listing, const GPtrArray *written, GError **error)
{
    bool unchanged = true;
    if (written->len > 0 &&
        !comments_are_unchanged(listing->pass->witness, written, &unchanged, error)) {
        admin_comment_roll_back(listing->slurm, NULL);
        return false;
    }
    listing->undone = !unchanged;
    if (unchanged)
        return admin_comment_commit(listing->slurm, error) && delete_struck_off(listing, error);
    g_string_truncate(listing->done, 0);
    return admin_comment_roll_back(listing->slurm, error);
}

static bool write_digests(void *context, struct job *jobs, size_t count, GError **error)
{
    struct listing *listing = context;
    g_autoptr(GArray) due = g_array_new(false, false, sizeof(struct job));
    size_t steps = 0;
    for (const struct job *job = jobs; job < jobs + count; job++) {
        if (job->allocation.end == 0 || !g_hash_table_contains(listing->due, &job->db_index))
            continue;
        steps += job->step_count;
        if (!has_twin(job, jobs, count))
            g_array_append_vals(due, job, 1);
        else
            strike_off(listing, job->id, job->db_index);
    }

    g_autoptr(Summaries) summaries =
        summaries_fetch(listing->pass->db, listing->pass->config->cluster,
                        (const struct job *)due->data, due->len, steps <= FETCHED_WHOLE, error);
    if (!summaries)
        return false;
    // The copies share their steps with the jobs.
    for (guint i = 0; i < due->len; i++)
        summaries_attach(summaries, &g_array_index(due, struct job, i));
    charge_jobs(listing->pass->config, &listing->pass->controller, jobs, count);
    listing->whole = steps <= FETCHED_WHOLE ? summaries : NULL;
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    for (guint i = 0; i < due->len && !listing->pass->denied; i++) {
        struct job *job = &g_array_index(due, struct job, i);
        if (write_digest(listing, job, written,
                         *listing->pass->trouble ? NULL : listing->pass->trouble))
            strike_off(listing, job->id, job->db_index);
    }
    if (!commit_unless_raced(listing, written, error))
        return false;
    for (guint i = 0; !listing->undone && i < due->len; i++)
        g_hash_table_remove(listing->due, &g_array_index(due, struct job, i).db_index);
    return true;
}

static bool find_ended(void *context, struct job *jobs, size_t count, GError **error)
{
    struct listing *listing = context;
    (void)error;
    for (const struct job *job = jobs; job < jobs + count; job++) {
        g_hash_table_remove(listing->stale, &job->db_index);
        struct job_selector selector = job_selector(job->id);
        if (job->allocation.end != 0 && g_hash_table_contains(listing->due, &job->db_index))
            g_array_append_val(listing->ended, selector);
    }
    return true;
}

static bool prepare_to_write(struct listing *listing, GError **error)
{
    struct digest_pass *pass = listing->pass;
    if (listing->ended->len == 0)
        return true;
    uint32_t last_id =
        g_array_index(listing->ended, struct job_selector, listing->ended->len - 1).id;
    if (!pass->witness)
        pass->witness = slurmdb_open(pass->config->cluster, error);
    return pass->witness && comments_are_shared(listing->slurm, last_id, &listing->shared, error);
}

static bool write_ended(struct listing *listing, GError **error)
{
    G_GNUC_UNUSED g_autoptr(Prompter) prompter = slurmdb_hurry(listing->slurm);
    if (!prepare_to_write(listing, error))
        return false;
    for (guint i = 0; i < listing->ended->len && !listing->pass->denied; i += WRITTEN_AT_ONCE) {
        g_autoptr(GArray) few = g_array_new(false, false, sizeof(struct job_selector));
        g_array_append_vals(few, &g_array_index(listing->ended, struct job_selector, i),
                            MIN(WRITTEN_AT_ONCE, listing->ended->len - i));
        listing->undone = true;
        for (int tries = 0; listing->undone && tries < MOST_TRIES; tries++)
            if (!slurmdb_select(listing->slurm, few, (struct job_sink){write_digests, listing},
                                error))
                return false;
    }
    return true;
}

// Each row has a job id, a database index, and whether it is old.
static bool take_rows(struct digest_pass *pass, struct slurmdb *slurm, MYSQL_RES *rows,
                      GError **error)
{
    g_autoptr(GHashTable) due = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) stale = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) selectors = g_array_new(false, false, sizeof(struct job_selector));
    g_autoptr(GArray) ended = g_array_new(false, false, sizeof(struct job_selector));
    for (MYSQL_ROW row; (row = mysql_fetch_row(rows));) {
        pass->last_id = (uint32_t)g_ascii_strtoull(row[0], NULL, 10);
        pass->last_index = g_ascii_strtoull(row[1], NULL, 10);
        struct job_selector selector = job_selector(pass->last_id);
        g_array_append_val(selectors, selector);
        g_hash_table_add(due, g_memdup2(&pass->last_index, sizeof pass->last_index));
        if (row[2][0] == '1')
            g_hash_table_insert(stale, g_memdup2(&pass->last_index, sizeof pass->last_index),
                                GUINT_TO_POINTER(pass->last_id));
    }
    g_autoptr(GString) done = g_string_new(NULL);
    struct listing *listing =
        &(struct listing){pass, slurm, NULL, due, stale, ended, done, false, false};
    if (!slurmdb_select_rows(listing->slurm, selectors, (struct job_sink){find_ended, listing},
                             error))
        return false;

    GHashTableIter purged;
    void *index = NULL;
    void *id = NULL;
    for (g_hash_table_iter_init(&purged, stale); g_hash_table_iter_next(&purged, &index, &id);)
        strike_off(listing, GPOINTER_TO_UINT(id), *(const uint64_t *)index);
    return delete_struck_off(listing, error) && write_ended(listing, error);
}

void digest_pass_clear(struct digest_pass *pass)
{
    controller_clear(&pass->controller);
    g_clear_pointer(&pass->witness, slurmdb_close);
}

bool digest_pass_until(struct digest_pass *pass, uint64_t limit, struct slurmdb **slurm,
                       GError **error)
{
    const struct config *config = pass->config;
    g_autofree char *range =
        g_strdup_printf("FROM digest_due WHERE cluster = %s AND job_id < %" PRIu64,
                        db_quote(pass->db, config->cluster), limit);
    for (bool first = true; !pass->denied; first = false) {
        g_autoptr(MYSQL_RES) rows = db_query(
            pass->db, error,
            "SELECT job_id, job_db_inx, UNIX_TIMESTAMP() - UNIX_TIMESTAMP(since) > %.0f %s "
            "AND job_id >= %" PRIu32 " AND (job_id, job_db_inx) > (%" PRIu32 ", %" PRIu64
            ") ORDER BY 1, 2 LIMIT %d",
            config->merge.keep_days * DAY_SECONDS, range, pass->last_id, pass->last_id,
            pass->last_index, LISTED_AT_ONCE);
        if (!rows || mysql_num_rows(rows) == 0)
            return rows != NULL;

        if (first) {
            *slurm = *slurm ? *slurm : slurmdb_open(config->cluster, error);
            if (!*slurm || !admin_comment_commit(*slurm, error))
                return false;
            if (admin_comment_barred(*slurm, config->merge.digest))
                return db_run(pass->db, error, "DELETE %s", range);
        }
        if (!take_rows(pass, *slurm, rows, error))
            return false;
    }
    g_clear_error(pass->trouble);
    error_set(pass->trouble, "only root, SlurmUser or an operator may; or set merge.digest to off");
    return true;
}
