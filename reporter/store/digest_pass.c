// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/digest_pass.h"

#include <inttypes.h>

#include "reporter/analysis/digest/digest.h"
#include "reporter/source/slurm/admin_comment.h"
#include "reporter/store/summaries.h"

// Slurm cannot set a comment only if it is unchanged, so few jobs are written at a time: that keeps
// short the moment between reading a comment and replacing it.
enum { LISTED_AT_ONCE = 500, WRITTEN_AT_ONCE = 25 };

struct pass {
    struct db *db;
    const struct config *config;
    struct slurmdb *slurm;
    GError **trouble;
    bool denied;
    GHashTable *due;   // the database indexes of the rows in hand
    GHashTable *stale; // those of them that are old, and that Slurm has not shown
    GArray *ended;     // struct job_selector
    GString *done;     // the rows to strike off, as SQL
};

bool digest_note_due(struct db *db, const char *cluster, const struct job *job, GError **error)
{
    const struct db_value values[] = {db_text(cluster), db_integer(job->id),
                                      db_unsigned(job->db_index)};
    return db_execute(
        db, "INSERT IGNORE INTO digest_due (cluster, job_id, job_db_inx) VALUES (?, ?, ?)", values,
        G_N_ELEMENTS(values), error);
}

static void strike_off(struct pass *pass, uint32_t job_id, uint64_t db_index)
{
    g_string_append_printf(pass->done, " OR (job_id = %" PRIu32 " AND job_db_inx = %" PRIu64 ")",
                           job_id, db_index);
}

static bool delete_struck_off(struct pass *pass, GError **error)
{
    bool deleted =
        pass->done->len == 0 ||
        db_run(pass->db, error, "DELETE FROM digest_due WHERE cluster = %s AND (FALSE%s)",
               db_quote(pass->db, pass->config->cluster), pass->done->str);
    g_string_truncate(pass->done, 0);
    return deleted;
}

static struct summary *load_summary(void *context, const struct job *job,
                                    const struct job_step *step, GError **error)
{
    const struct pass *pass = context;
    return summaries_load(pass->db, pass->config->cluster, job, step, error);
}

static bool may_replace(const char *comment)
{
    g_autoptr(Digest) ours = digest_read(comment, NULL);
    return ours || !comment || !comment[0];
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

static bool write_digest(struct pass *pass, const struct job *job, GError **error)
{
    g_autofree char *text = digest_write(job, (struct summary_loader){load_summary, pass}, error);
    return text && (g_strcmp0(text, job->row.admin_comment) == 0 ||
                    admin_comment_set(pass->slurm, job, text, &pass->denied, error));
}

static bool write_digests(void *context, struct job *jobs, size_t count, GError **error)
{
    struct pass *pass = context;
    g_autoptr(GArray) due = g_array_new(false, false, sizeof(struct job));
    for (const struct job *job = jobs; job < jobs + count; job++) {
        if (job->allocation.end == 0 || !g_hash_table_remove(pass->due, &job->db_index))
            continue;
        if (may_replace(job->row.admin_comment) && !has_twin(job, jobs, count))
            g_array_append_vals(due, job, 1);
        else
            strike_off(pass, job->id, job->db_index);
    }

    g_autoptr(Summaries) summaries = summaries_fetch(
        pass->db, pass->config->cluster, (const struct job *)due->data, due->len, false, error);
    for (guint i = 0; summaries && i < due->len && !pass->denied; i++) {
        struct job *job = &g_array_index(due, struct job, i);
        summaries_attach(summaries, job);
        if (write_digest(pass, job, *pass->trouble ? NULL : pass->trouble))
            strike_off(pass, job->id, job->db_index);
    }
    return summaries && admin_comment_commit(pass->slurm, error) && delete_struck_off(pass, error);
}

static bool find_ended(void *context, struct job *jobs, size_t count, GError **error)
{
    struct pass *pass = context;
    (void)error;
    for (const struct job *job = jobs; job < jobs + count; job++) {
        g_hash_table_remove(pass->stale, &job->db_index);
        struct job_selector selector = job_selector(job->id);
        if (job->allocation.end != 0 && g_hash_table_contains(pass->due, &job->db_index))
            g_array_append_val(pass->ended, selector);
    }
    return true;
}

static bool write_ended(struct pass *pass, GError **error)
{
    G_GNUC_UNUSED g_autoptr(Prompter) prompter = slurmdb_hurry(pass->slurm);
    for (guint i = 0; i < pass->ended->len && !pass->denied; i += WRITTEN_AT_ONCE) {
        g_autoptr(GArray) few = g_array_new(false, false, sizeof(struct job_selector));
        g_array_append_vals(few, &g_array_index(pass->ended, struct job_selector, i),
                            MIN(WRITTEN_AT_ONCE, pass->ended->len - i));
        if (!slurmdb_select(pass->slurm, few, (struct job_sink){write_digests, pass}, error))
            return false;
    }
    return true;
}

// Each row has a job id, a database index, and whether it is old.
static bool take_rows(struct pass *pass, MYSQL_RES *rows, uint32_t *last_id, uint64_t *last_index,
                      GError **error)
{
    g_autoptr(GHashTable) due = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) stale = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) selectors = g_array_new(false, false, sizeof(struct job_selector));
    g_autoptr(GArray) ended = g_array_new(false, false, sizeof(struct job_selector));
    for (MYSQL_ROW row; (row = mysql_fetch_row(rows));) {
        *last_id = (uint32_t)g_ascii_strtoull(row[0], NULL, 10);
        *last_index = g_ascii_strtoull(row[1], NULL, 10);
        struct job_selector selector = job_selector(*last_id);
        g_array_append_val(selectors, selector);
        g_hash_table_add(due, g_memdup2(last_index, sizeof *last_index));
        if (row[2][0] == '1')
            g_hash_table_insert(stale, g_memdup2(last_index, sizeof *last_index),
                                GUINT_TO_POINTER(*last_id));
    }
    pass->due = due;
    pass->stale = stale;
    pass->ended = ended;
    if (!slurmdb_select_rows(pass->slurm, selectors, (struct job_sink){find_ended, pass}, error))
        return false;

    GHashTableIter purged;
    void *index = NULL;
    void *id = NULL;
    for (g_hash_table_iter_init(&purged, stale); g_hash_table_iter_next(&purged, &index, &id);)
        strike_off(pass, GPOINTER_TO_UINT(id), *(const uint64_t *)index);
    return delete_struck_off(pass, error) && write_ended(pass, error);
}

bool digest_pass(struct db *db, const struct config *config, struct slurmdb **slurm,
                 GError **trouble, GError **error)
{
    const char *cluster = db_quote(db, config->cluster);
    g_autoptr(GString) done = g_string_new(NULL);
    struct pass pass = {db, config, .trouble = trouble, .done = done};
    uint32_t last_id = 0;
    uint64_t last_index = 0;
    while (!pass.denied) {
        g_autoptr(MYSQL_RES) rows = db_query(
            db, error,
            "SELECT job_id, job_db_inx, UNIX_TIMESTAMP() - UNIX_TIMESTAMP(since) > %.0f "
            "FROM digest_due WHERE cluster = %s AND job_id >= %" PRIu32
            " AND (job_id, job_db_inx) > (%" PRIu32 ", %" PRIu64 ") ORDER BY 1, 2 LIMIT %d",
            config->merge.keep_days * DAY_SECONDS, cluster, last_id, last_id, last_index,
            LISTED_AT_ONCE);
        if (!rows || mysql_num_rows(rows) == 0)
            return rows != NULL;

        if (!pass.slurm) {
            pass.slurm = *slurm = *slurm ? *slurm : slurmdb_open(config->cluster, error);
            if (!pass.slurm || !admin_comment_commit(pass.slurm, error))
                return false;
            if (admin_comment_barred(pass.slurm, config->merge.digest))
                return db_run(db, error, "DELETE FROM digest_due WHERE cluster = %s", cluster);
        }
        if (!take_rows(&pass, rows, &last_id, &last_index, error))
            return false;
    }
    g_clear_error(trouble);
    error_set(trouble, "only root, SlurmUser or an operator may; or set merge.digest to off");
    return true;
}
