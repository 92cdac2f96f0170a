// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "reporter/model/digest_format.h"

struct listed_step {
    struct step_label label;
    double numbers[DIGEST_NUMBERS];
};

struct digest {
    GArray *listed; // struct listed_step
    GArray *pool;   // struct id_range
    double pool_share;
};

void digest_free(struct digest *digest)
{
    g_array_unref(digest->listed);
    g_array_unref(digest->pool);
    g_free(digest);
}

// Each of these reads from `*text`, and moves it on.

static bool skip(const char **text, const char *word)
{
    bool found = g_str_has_prefix(*text, word);
    *text += found ? strlen(word) : 0;
    return found;
}

// NaN if there is none.
static double read_number(const char **text)
{
    return g_ascii_isdigit(**text) ? g_ascii_strtod(*text, (char **)text) : NAN;
}

static bool read_id(const char **text, int32_t *id)
{
    guint64 value =
        g_ascii_isdigit(**text) ? g_ascii_strtoull(*text, (char **)text, 10) : G_MAXUINT64;
    *id = (int32_t)MIN(value, INT32_MAX);
    return value <= INT32_MAX;
}

static bool read_pool(const char **text, struct digest *digest)
{
    digest->pool_share = read_number(text);
    while (skip(text, ",")) {
        struct id_range range = {.stride = 1};
        if (!read_id(text, &range.first))
            return false;
        range.last = range.first;
        if ((skip(text, "-") && !read_id(text, &range.last)) ||
            (skip(text, ":") && !read_id(text, &range.stride)) || range.stride == 0)
            return false;
        g_array_append_val(digest->pool, range);
    }
    return isfinite(digest->pool_share);
}

static bool read_step(const char **text, struct digest *digest)
{
    struct listed_step step = {0};
    const char *label = *text;
    if (!skip(text, "batch") && !skip(text, "interactive") && !skip(text, "extern"))
        *text += strspn(label, G_CSET_DIGITS "+");
    size_t length = (size_t)(*text - label);
    if (length == 0 || length >= sizeof step.label.text || !skip(text, "="))
        return false;
    memcpy(step.label.text, label, length);
    for (int i = 0; i < DIGEST_NUMBERS; i++)
        step.numbers[i] = i == 0 || skip(text, ",") ? read_number(text) : NAN;
    while (skip(text, ","))
        read_number(text);
    g_array_append_val(digest->listed, step);
    return step.numbers[DIGEST_AT_status] <= STATUS_NOT_MEASURED &&
           step.numbers[DIGEST_AT_flags] <=
               (DIGEST_SIMULATED | DIGEST_ESTIMATED | DIGEST_UNPROFILED);
}

static bool read_word(const char **text, struct digest *digest)
{
    if (skip(text, DIGEST_LOST "="))
        return !isnan(read_number(text)) && skip(text, "%");
    return skip(text, DIGEST_POOL "=") ? read_pool(text, digest) : read_step(text, digest);
}

struct digest *digest_read(const char *comment, GError **error)
{
    int32_t version = 0;
    if (!comment || !skip(&comment, DIGEST_MARK) || !read_id(&comment, &version) || version == 0)
        return NULL;
    if (version > DIGEST_VERSION) {
        error_set_as(error, ERROR_UNSUPPORTED,
                     "digest of version %d; this workviz reads up to version %d", version,
                     DIGEST_VERSION);
        return NULL;
    }

    struct digest *digest = g_new(struct digest, 1);
    *digest = (struct digest){g_array_new(false, false, sizeof(struct listed_step)),
                              g_array_new(false, false, sizeof(struct id_range)), NAN};
    bool sound = true;
    while (sound && skip(&comment, " "))
        sound = read_word(&comment, digest);
    if (sound && !*comment)
        return digest;
    digest_free(digest);
    return NULL;
}

// Of any version.
static bool is_digest(const char *comment)
{
    g_autoptr(GError) newer = NULL;
    struct digest *digest = digest_read(comment, &newer);
    if (!digest)
        return newer != NULL;
    digest_free(digest);
    return true;
}

struct digest *digest_of(const struct job *job, GError **error)
{
    const struct job_row *row = &job->row;
    return digest_read(is_digest(row->admin_comment) ? row->admin_comment : row->system_comment,
                       error);
}

bool digest_is_others_text(const char *comment)
{
    return comment && comment[0] && !is_digest(comment);
}

bool digest_is_crowded_out(const struct job *job)
{
    const struct job_row *row = &job->row;
    return !is_digest(row->admin_comment) && !is_digest(row->system_comment) &&
           (digest_is_others_text(row->admin_comment) ||
            digest_is_others_text(row->system_comment));
}

static const double *numbers_of(const struct digest *digest, const struct job_step *step)
{
    struct step_label label = step_label(step->id, step->component);
    EACH(const struct listed_step, listed, digest->listed)
        if (strcmp(listed->label.text, label.text) == 0)
            return listed->numbers;
    return NULL;
}

static bool is_pooled(const struct digest *digest, const struct job_step *step)
{
    for (guint i = 0; step->component == NO_COMPONENT && i < digest->pool->len; i++) {
        struct id_range range = g_array_index(digest->pool, struct id_range, i);
        if (step->id >= range.first && step->id <= range.last &&
            (step->id - range.first) % range.stride == 0)
            return true;
    }
    return false;
}

static void fill_summary(struct summary *summary, const double *numbers)
{
    static const char *const reasons[] = {
        [STATUS_PARTIAL] = "some of its record is missing; a digest does not say what",
        [STATUS_NOT_MEASURED] = "no MPI program was measured in it",
    };
    summary->status = (enum status)numbers[DIGEST_AT_status];
    summary->reason = reasons[summary->status];
    summary->unprofiled = (int)numbers[DIGEST_AT_flags] & DIGEST_UNPROFILED;
    if (summary->unprofiled && summary->status == STATUS_NOT_MEASURED)
        summary->reason = REASON_UNPROFILED;
#define X(member, ...) summary->member = numbers[DIGEST_AT_##member];
    LEDGER_FIGURES(X)
    DIGEST_FIELDS(X)
    DIGEST_LATER_FIELDS(X)
#undef X
    summary->lost_fraction = summary->lost_seconds / summary->elapsed_seconds;
    summary->lost_rank_seconds =
        summary->lost_share * summary_workers(summary) * summary->elapsed_seconds;
    summary->energy_reason = "the job's digest does not give it";
    summary->energy_simulated = (int)numbers[DIGEST_AT_flags] & DIGEST_SIMULATED;
    summary->energy_estimated = (int)numbers[DIGEST_AT_flags] & DIGEST_ESTIMATED;
    struct culprit culprit = {.rank = numbers[DIGEST_AT_culprit_rank],
                              .seconds = numbers[DIGEST_AT_culprit_seconds],
                              .thread = NAN};
    if (!isnan(culprit.rank) && summary->mpi_calls != 0)
        g_array_append_val(summary->culprits, culprit);
}

struct summary *digest_summary(const struct digest *digest, const struct job *job,
                               const struct job_step *step)
{
    const double *numbers = numbers_of(digest, step);
    if (!numbers && !is_pooled(digest, step))
        return NULL;

    struct summary *summary = summary_new();
    summary->start_time = (double)step->allocation.start;
    summary->nodes = step->allocation.nodes;
    summary->cpus = step->allocation.cpus;
    if (numbers) {
        fill_summary(summary, numbers);
    } else {
        summary->status = STATUS_PARTIAL;
        summary->reason = summary_printf(
            summary,
            "the job's digest has room for only its %u worst steps; the others lost %.1f%% of "
            "their usage",
            digest->listed->len, 100 * digest->pool_share);
    }
    summary_identify(summary, job, step);
    return summary;
}

size_t digest_attach(const struct digest *digest, struct job *job, bool pooled)
{
    size_t from_pool = 0;
    for (struct job_step *step = job->steps; step < job->steps + job->step_count; step++) {
        const double *numbers = numbers_of(digest, step);
        if (numbers) {
            g_autoptr(Summary) summary = summary_new();
            fill_summary(summary, numbers);
            step->measured = summary_measured(summary);
        } else if (pooled && is_pooled(digest, step)) {
            step->measured.lost_share = digest->pool_share;
            step->measured.pooled = true;
            from_pool++;
        }
    }
    return from_pool;
}
