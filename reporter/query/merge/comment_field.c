// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/comment_field.h"

#include "reporter/model/digest.h"

// One comment may be a person's note. The sample thins out towards older jobs, which a tool that
// runs late has had time to reach.
enum { LEAST_SHARED_COMMENTS = 2, FURTHEST_SAMPLE = 50000 };

static bool count_others(void *count, struct job *jobs, size_t job_count, GError **error)
{
    (void)error;
    for (size_t i = 0; i < job_count; i++)
        *(unsigned *)count += digest_is_others_text(jobs[i].row.admin_comment);
    return true;
}

bool comments_are_shared(struct slurmdb *slurm, uint32_t job_id, bool *shared, GError **error)
{
    g_autoptr(GArray) sample = g_array_new(false, false, sizeof(struct job_selector));
    for (uint32_t back = 0; back < MIN(job_id, FURTHEST_SAMPLE); back += 1 + back / 4) {
        struct job_selector selector = job_selector(job_id - back);
        g_array_append_val(sample, selector);
    }
    unsigned others = 0;
    bool counted =
        slurmdb_select_rows(slurm, sample, (struct job_sink){count_others, &others}, error);
    *shared = others >= LEAST_SHARED_COMMENTS;
    return counted;
}

static bool is_empty(const char *comment)
{
    return !comment || !comment[0];
}

static bool is_digest(const char *comment)
{
    g_autoptr(Digest) digest = digest_read(comment, NULL);
    return digest != NULL;
}

struct comments comments_for(const struct job *job, const char *digest, bool shared)
{
    const struct job_row *row = &job->row;
    bool system_is_free = is_empty(row->system_comment);
    bool admin = is_digest(row->admin_comment) || (is_empty(row->admin_comment) && !shared);
    bool system = is_digest(row->system_comment) || (system_is_free && !admin);
    return (struct comments){admin && g_strcmp0(row->admin_comment, digest) != 0 ? digest : NULL,
                             system && g_strcmp0(row->system_comment, digest) != 0 ? digest : NULL};
}

struct comparison {
    const GPtrArray *jobs;
    guint same;
};

static bool count_same(void *context, struct job *jobs, size_t count, GError **error)
{
    struct comparison *comparison = context;
    (void)error;
    for (const struct job *now = jobs; now < jobs + count; now++) {
        EACH_POINTER(const struct job, read, comparison->jobs)
            comparison->same += now->db_index == read->db_index &&
                                g_strcmp0(now->row.admin_comment, read->row.admin_comment) == 0 &&
                                g_strcmp0(now->row.system_comment, read->row.system_comment) == 0;
    }
    return true;
}

bool comments_are_unchanged(struct slurmdb *witness, const GPtrArray *jobs, bool *unchanged,
                            GError **error)
{
    g_autoptr(GArray) selectors = g_array_new(false, false, sizeof(struct job_selector));
    for (guint i = 0; i < jobs->len; i++) {
        struct job_selector selector = admin_comment_selector(jobs->pdata[i]);
        g_array_append_val(selectors, selector);
    }
    G_GNUC_UNUSED g_autoptr(Prompter) prompter = slurmdb_hurry(witness);
    struct comparison comparison = {jobs, 0};
    bool compared =
        admin_comment_commit(witness, error) &&
        slurmdb_select_rows(witness, selectors, (struct job_sink){count_same, &comparison}, error);
    *unchanged = compared && comparison.same == jobs->len;
    return compared;
}
