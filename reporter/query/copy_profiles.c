// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/copy_profiles.h"

#include <math.h>

#include "reporter/merge/merge.h"
#include "schema/base/order.h"

enum { MOST_DETAILED_STEPS = 8 };

// Throughout this file, `profiles` has one for each of `steps`.

static int by_run_and_rank(const void *left, const void *right)
{
    const struct rank_trace *a = left;
    const struct rank_trace *b = right;
    return a->run != b->run ? ORDER(a->run, b->run) : ORDER(a->rank, b->rank);
}

static void sort_without_repeats(GArray *traces)
{
    g_array_sort(traces, by_run_and_rank);
    const struct rank_trace *sorted = (const struct rank_trace *)traces->data;
    for (guint i = traces->len; i-- > 1;)
        if (by_run_and_rank(&sorted[i - 1], &sorted[i]) == 0)
            g_array_remove_index(traces, i);
}

// Only one trace is in memory at a time.
static bool add_traces(const GPtrArray *paths, const GPtrArray *steps, const GPtrArray *profiles,
                       GError **error)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(Trace) trace = copy_read_trace(paths->pdata[i], error);
        if (!trace)
            return false;
        guint home = 0;
        const struct copied_part *part = copy_find_trace(steps, trace, &home);
        if (!part)
            continue;
        struct rank_trace known = {.run = trace->run,
                                   .rank = trace->rank,
                                   .node = g_strdup(part->node),
                                   .event_count = trace->events->len,
                                   .dropped = trace->dropped,
                                   .read = copy_read_trace,
                                   .path = g_strdup(paths->pdata[i])};
        g_array_append_val(profile_at(profiles, home)->traces, known);
    }
    for (guint i = 0; i < profiles->len; i++)
        sort_without_repeats(profile_at(profiles, i)->traces);
    return true;
}

struct merging {
    struct merge_step merge; // first, as it is what add_detail is given
    const GPtrArray *steps;
    guint group;
    struct profile *profile;
    GError *error;
};

static struct part *load_part(void *context, void *known, GError **error)
{
    (void)context;
    return copy_read_part(known, error);
}

static void add_detail(struct merge_step *step, const GPtrArray *runs, int64_t from_ns,
                       int64_t to_ns)
{
    struct merging *merging = (struct merging *)step;
    const GArray *traces = merging->profile->traces;
    g_autoptr(Trace) loaded = NULL;
    struct detail_plan plan = {.span = {from_ns, to_ns}};
    if (traces->len > 0)
        plan.trace = rank_trace_open(&g_array_index(traces, struct rank_trace, traces->len / 2),
                                     &loaded, &merging->error);
    struct detail *detail = merging->profile->detail = detail_new(step->summary, runs, plan);
    merging->profile->from_ns = from_ns;
    EACH_POINTER(const struct copied_step, other, merging->steps) {
        if (other->group != merging->group)
            continue;
        for (guint j = 0; !merging->error && j < other->parts->len; j++) {
            g_autoptr(Part) part = copy_read_part(other->parts->pdata[j], &merging->error);
            if (part)
                detail_add_part(detail, part);
        }
    }
    detail_finish(detail);
}

static void identify(struct summary *summary, const GPtrArray *parts)
{
    EACH_POINTER(const struct copied_part, part, parts)
        if (part->array_job_id)
            summary->job_label =
                summary_printf(summary, "%u_%u", part->array_job_id, part->array_task);
    const struct copied_part *first = parts->pdata[0];
    if (first->job_id != 0) {
        summary->job_id = first->job_id;
        summary->step_id = summary_text(summary, step_label(first->step_id, NO_COMPONENT).text);
    }
    g_autofree char *name = summary->executable ? g_path_get_basename(summary->executable) : NULL;
    summary->name = summary_text(summary, name);
}

// Merges the group of a step anew, with the detail of that step if it is asked for.
static bool merge_group(const GPtrArray *steps, const GPtrArray *profiles, guint index,
                        bool with_detail, GError **error)
{
    guint group = copied_step_at(steps, index)->group;
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        struct merging merging = {
            .merge = {.step_id = step->first->step_id,
                      .parts = step->parts,
                      .all_ports = true,
                      .inspect = with_detail && i == index ? add_detail : NULL},
            .steps = steps,
            .group = group,
            .profile = profiles->pdata[i]};
        if (step->group == group)
            g_ptr_array_add(members, g_memdup2(&merging, sizeof merging));
    }
    bool merged = merge_steps((struct merge_step **)members->pdata, members->len,
                              (struct part_loader){.load = load_part}, error);
    EACH_POINTER(struct merging, merging, members) {
        struct summary **kept = &merging->profile->summary;
        if (merged && merging->error)
            merged = FAIL_WITH(error, &merging->error);
        g_clear_error(&merging->error);
        if (*kept && !merging->merge.inspect) { // another detail's texts may live in it
            summary_free(merging->merge.summary);
            continue;
        }
        g_clear_pointer(kept, summary_free);
        *kept = merging->merge.summary;
        identify(*kept, merging->merge.parts);
    }
    return merged;
}

// The chosen, complete step that lost the most of those with no detail; the count if there is none.
static guint worst_without_detail(const GPtrArray *steps, const GPtrArray *profiles)
{
    guint worst = steps->len;
    double most = -1;
    for (guint i = 0; i < steps->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        double lost = fmax(profile->summary->lost_rank_seconds, 0);
        if (copied_step_at(steps, i)->chosen && !profile->detail &&
            profile->summary->status == STATUS_COMPLETE && lost > most) {
            worst = i;
            most = lost;
        }
    }
    return worst;
}

static bool merge_all(const GPtrArray *steps, const GPtrArray *profiles, bool detail,
                      GError **error)
{
    // A single step, which is the usual case, is merged only once.
    for (guint i = 0; i < steps->len; i++)
        if (!profile_at(profiles, i)->summary &&
            !merge_group(steps, profiles, i, detail && steps->len == 1, error))
            return false;
    for (int i = 0; detail && i < MOST_DETAILED_STEPS; i++) {
        guint worst = worst_without_detail(steps, profiles);
        if (worst < steps->len && !merge_group(steps, profiles, worst, true, error))
            return false;
    }
    return true;
}

bool copy_profiles_add(GPtrArray *profiles, const GPtrArray *steps, const GPtrArray *trace_paths,
                       bool detail, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < steps->len; i++) {
        struct profile *profile = profile_new(NULL);
        profile->source = FROM_PARTS;
        profile->from_ns = copied_step_at(steps, i)->first->opened_ns;
        g_ptr_array_add(all, profile);
    }
    bool sound = (!trace_paths || add_traces(trace_paths, steps, all, error)) &&
                 merge_all(steps, all, detail, error);
    for (guint i = 0; i < steps->len; i++) {
        if (copied_step_at(steps, i)->chosen)
            g_ptr_array_add(profiles, all->pdata[i]);
        else
            profile_free(all->pdata[i]);
    }
    return sound;
}
