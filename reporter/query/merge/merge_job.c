// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/merge_job.h"

#include <math.h>

#include "reporter/merge/merge.h"
#include "reporter/query/merge/digest_pass.h"

struct pending {
    struct merge_step merge; // first, so that an array of these can be passed to merge_steps
    const struct step_parts *source;
};

struct context {
    const struct merge_context *context;
    struct stored_part *damaged;
    const struct job *noted; // its digest is due already
};

static struct part *load(void *data, void *handle, GError **error)
{
    struct context *context = data;
    bool damaged = false;
    struct part *part = parts_load(context->context->db, handle, &damaged, error);
    context->damaged = damaged ? handle : NULL;
    return part;
}

static bool put_summary(struct context *context, const struct step_parts *source,
                        struct summary *summary, bool settled, GError **error)
{
    const struct config *config = context->context->config;
    // Each digest costs Slurm a row, and a job that is too short to be judged has no use for one.
    bool due = config->merge.digest != CHOICE_OFF && context->noted != source->job &&
               (!summary->unprofiled || summary->elapsed_seconds >= config->findings.least_seconds);
    context->noted = due ? source->job : context->noted;
    summary_identify(summary, source->job, source->step);
    context->context->counts->summaries++;
    context->context->counts->partial += summary->status == STATUS_PARTIAL;
    return summaries_put(context->context->db, config->cluster, source->job, source->step, summary,
                         settled, error) &&
           (!due || digest_note_due(context->context->db, config->cluster, source->job, error));
}

static bool put_unreadable(struct context *context, const struct step_parts *source,
                           const char *cause, GError **error)
{
    g_autoptr(Summary) summary = summary_new();
    summary->status = STATUS_PARTIAL;
    summary->reason = summary_printf(summary, "no part of it could be read (%s)", cause);
    summary->start_time = (double)source->step->allocation.start;
    summary->nodes = source->step->allocation.nodes;
    return put_summary(context, source, summary, false, error);
}

// Merges, setting aside any part that turns out damaged, and taking out a step left with none.
static bool merge_sound_parts(struct context *context, GPtrArray *steps, GError **error)
{
    while (steps->len > 0) {
        g_autoptr(GError) fault = NULL;
        if (merge_steps((struct merge_step **)steps->pdata, steps->len,
                        (struct part_loader){load, context}, &fault))
            break;
        if (!context->damaged)
            return FAIL(error, "%s", fault->message);
        if (!parts_set_aside(context->context->db, context->damaged, fault->message, error))
            return false;
        context->context->counts->parts_set_aside++;
        for (guint i = steps->len; i-- > 0;) {
            const struct pending *pending = steps->pdata[i];
            GPtrArray *parts = pending->merge.parts;
            if (!g_ptr_array_remove(parts, context->damaged) || parts->len > 0)
                continue;
            g_ptr_array_remove_index(steps, i);
            if (!put_unreadable(context, pending->source, fault->message, error))
                return false;
        }
    }
    return true;
}

struct arrivals {
    bool any_new;
    double youngest_seconds;
    double idle_seconds;
};

static struct arrivals arrivals_of(const GPtrArray *steps)
{
    struct arrivals arrivals = {.youngest_seconds = INFINITY, .idle_seconds = INFINITY};
    for (guint i = 0; i < steps->len; i++) {
        const GPtrArray *parts = ((const struct pending *)steps->pdata[i])->merge.parts;
        EACH_POINTER(const struct stored_part, part, parts) {
            arrivals.any_new |= !part->kept;
            arrivals.youngest_seconds = MIN(arrivals.youngest_seconds, part->age_seconds);
            arrivals.idle_seconds = MIN(arrivals.idle_seconds, part->idle_seconds);
        }
    }
    return arrivals;
}

static bool save(struct context *context, const struct pending *pending, bool settled,
                 GError **error)
{
    if (settled)
        g_ptr_array_extend(context->context->spent, pending->merge.parts, NULL, NULL);
    return put_summary(context, pending->source, pending->merge.summary, settled, error) &&
           (settled || parts_keep(context->context->db, pending->merge.parts, error));
}

static bool is_expired(const struct context *context, struct arrivals arrivals)
{
    return arrivals.idle_seconds >= context->context->config->merge.keep_days * DAY_SECONDS;
}

// Steps that are not whole on their own may share runs, so they are merged, and kept, together.
static bool merge_together(struct context *context, GPtrArray *steps, GError **error)
{
    if (steps->len > 1 && !merge_sound_parts(context, steps, error))
        return false;

    struct arrivals arrivals = arrivals_of(steps);
    bool overdue = arrivals.youngest_seconds >= context->context->config->merge.deadline_seconds;
    bool all_settled = true;
    for (guint i = 0; i < steps->len; i++)
        all_settled &= ((struct pending *)steps->pdata[i])->merge.outcome == MERGE_SETTLED;

    EACH_POINTER(const struct pending, pending, steps) {
        enum merge_outcome outcome = pending->merge.outcome;
        if (!overdue && (outcome == MERGE_NODES_MISSING || outcome == MERGE_RANKS_ELSEWHERE))
            context->context->counts->parts_waiting += pending->merge.parts->len;
        else if (!save(context, pending, all_settled || (overdue && is_expired(context, arrivals)),
                       error))
            return false;
    }
    return true;
}

static bool merge_pending(struct context *context, const GPtrArray *steps, GError **error)
{
    struct arrivals arrivals = arrivals_of(steps);
    if (!arrivals.any_new && !is_expired(context, arrivals))
        return true;

    g_autoptr(GPtrArray) unsettled = g_ptr_array_new();
    EACH_POINTER(struct pending, pending, steps) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, pending);
        if (!merge_sound_parts(context, alone, error))
            return false;
        if (alone->len == 0)
            continue;
        if (pending->merge.outcome != MERGE_SETTLED)
            g_ptr_array_add(unsettled, pending);
        else if (!save(context, pending, true, error))
            return false;
    }
    return merge_together(context, unsettled, error);
}

static void free_pending(void *pending)
{
    g_clear_pointer(&((struct pending *)pending)->merge.summary, summary_free);
    g_ptr_array_unref(((struct pending *)pending)->merge.parts);
    g_free(pending);
}

bool merge_job(const struct merge_context *context, const GPtrArray *steps, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_pending);
    EACH_POINTER(const struct step_parts, source, steps) {
        struct pending *pending = g_new(struct pending, 1);
        // A copy, as damaged parts are taken out, and the job may be tried again.
        GPtrArray *parts = g_ptr_array_copy(source->parts, NULL, NULL);
        *pending = (struct pending){{.step_id = source->step->id, .parts = parts}, source};
        g_ptr_array_add(all, pending);
    }
    return merge_pending(&(struct context){.context = context}, all, error);
}

void merge_failure_add(GArray *failures, struct db *db, const GPtrArray *parts, const char *cause)
{
    const struct stored_part *first = parts->pdata[0];
    struct merge_failure failure = {first->job_id, g_strdup(cause)};
    g_array_append_val(failures, failure);
    parts_note_failure(db, parts, cause);
}
