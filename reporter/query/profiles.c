// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/profiles.h"

#include <math.h>
#include <sys/stat.h>

#include "reporter/read/caliper/cali_files.h"
#include "reporter/read/copy/inputs.h"
#include "reporter/read/copy/json_steps.h"
#include "reporter/read/copy/trace_files.h"

enum { SMALL_TRACES_BYTES = 16 * 1024 * 1024 };

struct merging {
    struct merge_step merge; // first, as it is what `inspect` is given
    const GPtrArray *steps;
    guint family;
    struct profile *profile;
    GError *error;
};

static void identify(struct summary *summary, const GPtrArray *parts)
{
    const struct copied_part *part = parts->pdata[0];
    for (guint i = 0; i < parts->len; i++) {
        const struct copied_part *other = parts->pdata[i];
        g_autofree char *label =
            other->array_job_id ? g_strdup_printf("%u_%u", other->array_job_id, other->array_task)
                                : NULL;
        summary->job_label = label ? summary_text(summary, label) : summary->job_label;
    }
    if (part->job_id != 0) {
        summary->job_id = part->job_id;
        summary->step_id = summary_text(summary, step_label(part->step_id, NO_COMPONENT).text);
    }
    g_autofree char *name = summary->executable ? g_path_get_basename(summary->executable) : NULL;
    summary->name = summary_text(summary, name);
}

static void inspect(struct merge_step *step, const GPtrArray *runs, int64_t from_ns, int64_t to_ns)
{
    struct merging *merging = (struct merging *)step;
    const GArray *traces = merging->profile->traces;
    g_autoptr(Trace) loaded = NULL;
    struct detail_plan plan = {.span = {from_ns, to_ns}};
    if (traces->len > 0)
        plan.trace = trace_files_open(&g_array_index(traces, struct rank_trace, traces->len / 2),
                                      &loaded, &merging->error);
    struct detail *detail = merging->profile->detail = detail_new(step->summary, runs, plan);
    merging->profile->from_ns = from_ns;
    for (guint i = 0; i < merging->steps->len; i++) {
        const struct copied_step *kin = merging->steps->pdata[i];
        for (guint j = 0; kin->family == merging->family && !merging->error && j < kin->parts->len;
             j++) {
            g_autoptr(Part) part = copy_loader.load(NULL, kin->parts->pdata[j], &merging->error);
            if (part)
                detail_add_part(detail, part);
        }
    }
    detail_finish(detail);
}

// Merges the family of a step anew, with the detail of that step if it is asked for.
static bool merge_family(const GPtrArray *steps, const GPtrArray *profiles, guint index,
                         bool with_detail, GError **error)
{
    guint number = ((const struct copied_step *)steps->pdata[index])->family;
    g_autoptr(GPtrArray) family = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        struct merging merging = {{.step_id = step->first->step_id,
                                   .parts = step->parts,
                                   .all_ports = true,
                                   .inspect = with_detail && i == index ? inspect : NULL},
                                  steps,
                                  number,
                                  .profile = profiles->pdata[i]};
        if (step->family == number)
            g_ptr_array_add(family, g_memdup2(&merging, sizeof merging));
    }
    bool merged = merge_steps((struct merge_step **)family->pdata, family->len, copy_loader, error);
    for (guint i = 0; i < family->len; i++) {
        struct merging *merging = family->pdata[i];
        struct summary **kept = &merging->profile->summary;
        if (merged && merging->error)
            merged = FAIL(error, "%s", merging->error->message);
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
        if (!profile->summary)
            continue;
        double lost = fmax(profile->summary->lost_rank_seconds, 0);
        if (((const struct copied_step *)steps->pdata[i])->chosen && !profile->detail &&
            profile->summary->status == STATUS_COMPLETE && lost > most) {
            worst = i;
            most = lost;
        }
    }
    return worst;
}

static bool merge_all(const GPtrArray *steps, const GPtrArray *profiles, enum depth depth,
                      GError **error)
{
    // A single step, which is the usual case, is merged only once.
    bool at_once = depth == DEPTH_DETAIL && steps->len == 1;
    for (guint i = 0; i < steps->len; i++)
        if (!((const struct profile *)profiles->pdata[i])->summary &&
            !merge_family(steps, profiles, i, at_once, error))
            return false;
    for (int i = 0; depth == DEPTH_DETAIL && i < MOST_DETAILED_STEPS; i++) {
        guint worst = worst_without_detail(steps, profiles);
        if (worst < steps->len && !merge_family(steps, profiles, worst, true, error))
            return false;
    }
    return true;
}

static bool wants_traces(const GPtrArray *paths, enum depth depth)
{
    off_t bytes = 0;
    struct stat status;
    for (guint i = 0; depth == DEPTH_SMALL_TRACES && bytes <= SMALL_TRACES_BYTES && i < paths->len;
         i++)
        bytes += stat(paths->pdata[i], &status) == 0 ? MAX(status.st_size, 4096) : 0;
    return depth > DEPTH_SUMMARY && bytes <= SMALL_TRACES_BYTES;
}

static bool add_parts(const struct reading *reading, const struct inputs *inputs, struct copy *copy,
                      GPtrArray *chosen, GError **error)
{
    if (!copy_add(copy, inputs->paths[INPUT_PART], error))
        return false;
    g_autoptr(GPtrArray) steps = copy_steps(copy, reading->choice);
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    for (guint i = 0; i < steps->len; i++) {
        struct profile *profile = profile_new(NULL);
        profile->source = FROM_PARTS;
        profile->from_ns = ((const struct copied_step *)steps->pdata[i])->first->opened_ns;
        g_ptr_array_add(profiles, profile);
    }
    const GPtrArray *traces = inputs->paths[INPUT_TRACE];
    bool sound = (!wants_traces(traces, reading->depth) ||
                  trace_files_deal(traces, steps, profiles, error)) &&
                 merge_all(steps, profiles, reading->depth, error);
    for (guint i = 0; i < steps->len; i++) {
        if (((const struct copied_step *)steps->pdata[i])->chosen)
            g_ptr_array_add(chosen, profiles->pdata[i]);
        else
            profile_free(profiles->pdata[i]);
    }
    return sound;
}

static bool add_all(const struct reading *reading, struct copy *copy, GPtrArray *profiles,
                    GError **error)
{
    g_auto(Inputs) inputs = {0};
    if (!inputs_find(&inputs, reading->paths, error) ||
        !add_parts(reading, &inputs, copy, profiles, error))
        return false;
    for (guint i = 0; i < inputs.paths[INPUT_JSON]->len; i++)
        if (!json_steps_read(inputs.paths[INPUT_JSON]->pdata[i], reading->choice, profiles, error))
            return false;
    if (inputs.paths[INPUT_CALIPER]->len > 0 && !reading->choice.step) {
        struct traced_wishes wishes = {reading->depth == DEPTH_DETAIL, reading->subset};
        struct profile *profile = cali_files_read(inputs.paths[INPUT_CALIPER], wishes, error);
        if (!profile)
            return false;
        g_ptr_array_add(profiles, profile);
    }

    const char *first = reading->paths[0];
    if (profiles->len > 0)
        return true;
    if (reading->choice.step)
        return FAIL(error, "%s: no part of step %u.%s", first, reading->choice.job_id,
                    reading->choice.step);
    if (inputs.paths[INPUT_PART]->len + inputs.paths[INPUT_JSON]->len > 0)
        return FAIL(error, "%s: no step to show", first);
    if (inputs.paths[INPUT_TRACE]->len > 0)
        return FAIL(error, "%s: traces need their parts; give the whole folder", first);
    return FAIL(error, "%s: no *.part or *.cali file", first);
}

GPtrArray *profiles_read(const struct reading *reading, struct copy *copy, GError **error)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(profile_free);
    return add_all(reading, copy, profiles, error) ? g_steal_pointer(&profiles) : NULL;
}
