// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "reporter/model/digest_format.h"
#include "schema/base/order.h"

// What is kept for the pool when not every step can be listed, and for its name and share.
enum { POOL_BYTES = 256, POOL_HEAD_BYTES = 24 };

// As reports weigh it. A step shorter than Slurm's second still needs a weight.
static double usage_of(const struct job_step *step)
{
    return fmax(step->charge.node_seconds, 1e-6);
}

static double mean_share(const struct job_step *const *steps, guint count)
{
    double lost = 0;
    double measured = 0;
    for (guint i = 0; i < count; i++) {
        if (isnan(steps[i]->measured.lost_share))
            continue;
        lost += steps[i]->measured.lost_share * usage_of(steps[i]);
        measured += usage_of(steps[i]);
    }
    return measured > 0 ? lost / measured : NAN;
}

static int by_id(const void *left, const void *right)
{
    const struct job_step *a = *(const struct job_step *const *)left;
    const struct job_step *b = *(const struct job_step *const *)right;
    return ORDER((uint32_t)a->id, (uint32_t)b->id);
}

static double loss_of(const void *pointer)
{
    const struct job_step *step = *(const struct job_step *const *)pointer;
    // Those that were not profiled come after the others, the largest first.
    return isnan(step->measured.lost_share) ? -1 / usage_of(step)
                                            : step->measured.lost_share * usage_of(step);
}

static int worst_first(const void *left, const void *right)
{
    int order = ORDER(loss_of(right), loss_of(left));
    return order ? order : by_id(left, right);
}

static void append_number(GString *text, const char *format, double value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_c(text, ',');
    if (isfinite(value) && value >= 0 && value < 1e20)
        g_string_append(text, g_ascii_formatd(number, sizeof number, format, value));
}

static void append_step(GString *text, const struct job_step *step, const struct summary *summary)
{
    g_string_append_printf(text, " %s=%d", step_label(step->id, step->component).text,
                           summary->status);
#define X(member, format) append_number(text, format, summary->member);
    DIGEST_FIELDS(X)
    append_number(text, "%.0f",
                  summary->energy_simulated * DIGEST_SIMULATED +
                      summary->energy_estimated * DIGEST_ESTIMATED +
                      summary->unprofiled * DIGEST_UNPROFILED);
    const struct culprit *culprit = (const struct culprit *)summary->culprits->data;
    append_number(text, "%.0f", summary->culprits->len > 0 ? culprit->rank : NAN);
    append_number(text, "%.4g", summary->culprits->len > 0 ? culprit->seconds : NAN);
    DIGEST_LATER_FIELDS(X)
#undef X
#define X(member, heading, format) append_number(text, format, summary->member);
    LEDGER_FIGURES(X)
#undef X
    while (text->str[text->len - 1] == ',')
        g_string_truncate(text, text->len - 1);
}

// The longest evenly spaced range at the start of `count` steps, which are in order of id.
static guint range_at(const struct job_step *const *steps, guint count, struct id_range *range)
{
    guint length = 1;
    *range = (struct id_range){steps[0]->id, steps[0]->id, 1};
    if (count > 1 && steps[1]->id > steps[0]->id)
        range->stride = steps[1]->id - steps[0]->id;
    while (length < count && steps[length]->id - range->last == range->stride)
        range->last = steps[length++]->id;
    return length;
}

// Steps whose ids do not fit are left out of the mean too, and so stay unknown.
static void append_pool(GString *text, const GPtrArray *steps, guint listed)
{
    g_autoptr(GPtrArray) pool = g_ptr_array_new();
    for (guint i = listed; i < steps->len; i++) {
        const struct job_step *step = steps->pdata[i];
        if (step->id >= 0 && step->component == NO_COMPONENT && !isnan(step->measured.lost_share))
            g_ptr_array_add(pool, (void *)step);
    }
    g_ptr_array_sort(pool, by_id);

    const struct job_step *const *members = (const struct job_step *const *)pool->pdata;
    g_autoptr(GString) ranges = g_string_new(NULL);
    guint taken = 0;
    while (taken < pool->len) {
        struct id_range range;
        guint length = range_at(members + taken, pool->len - taken, &range);
        gsize before = ranges->len;
        g_string_append_printf(ranges, ",%d", range.first);
        if (length > 1)
            g_string_append_printf(ranges, "-%d", range.last);
        if (length > 1 && range.stride > 1)
            g_string_append_printf(ranges, ":%d", range.stride);
        if (text->len + POOL_HEAD_BYTES + ranges->len > DIGEST_MOST_BYTES) {
            g_string_truncate(ranges, before);
            break;
        }
        taken += length;
    }
    char share[G_ASCII_DTOSTR_BUF_SIZE];
    if (taken > 0)
        g_string_append_printf(
            text, " " DIGEST_POOL "=%s%s",
            g_ascii_formatd(share, sizeof share, "%.5g", mean_share(members, taken)), ranges->str);
}

char *digest_write(const struct job *job, struct summary_loader loader, GError **error)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].measured.summarised)
            g_ptr_array_add(steps, &job->steps[i]);
    g_ptr_array_sort(steps, worst_first);

    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, DIGEST_MARK "%d", DIGEST_VERSION);
    double share = mean_share((const struct job_step *const *)steps->pdata, steps->len);
    if (!isnan(share))
        g_string_append_printf(text, " " DIGEST_LOST "=%.1f%%", 100 * share);

    guint listed = 0;
    gsize listed_bytes = text->len;
    for (guint i = 0; i < steps->len && text->len <= DIGEST_MOST_BYTES; i++) {
        g_autoptr(Summary) summary = loader.load(loader.context, job, steps->pdata[i], error);
        if (!summary)
            return NULL;
        append_step(text, steps->pdata[i], summary);
        if (text->len <= DIGEST_MOST_BYTES - POOL_BYTES) {
            listed = i + 1;
            listed_bytes = text->len;
        }
    }
    if (text->len > DIGEST_MOST_BYTES)
        append_pool(g_string_truncate(text, listed_bytes), steps, listed);
    return g_string_free(g_steal_pointer(&text), false);
}
