// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/portraits.h"

#include "reporter/source/inputs.h"

static void identify(struct summary *summary, const struct copied_part *part)
{
    if (part->job_id != 0) {
        summary->job_id = part->job_id;
        summary->step_id = summary_text(summary, step_label(part->step_id, NO_COMPONENT).text);
    }
    g_autofree char *name = summary->executable ? g_path_get_basename(summary->executable) : NULL;
    summary->name = summary_text(summary, name);
}

static bool add_steps(const GPtrArray *steps, GPtrArray *portraits, GError **error)
{
    g_autofree struct merge_step *merges = g_new0(struct merge_step, steps->len);
    bool merged = true;
    for (guint i = 0; merged && i < steps->len; i++) {
        guint number = ((const struct copied_step *)steps->pdata[i])->family;
        g_autoptr(GPtrArray) family = g_ptr_array_new();
        for (guint j = i; !merges[i].summary && j < steps->len; j++) {
            const struct copied_step *step = steps->pdata[j];
            if (step->family == number) {
                merges[j] =
                    (struct merge_step){.step_id = step->first->step_id, .parts = step->parts};
                g_ptr_array_add(family, &merges[j]);
            }
        }
        merged = merge_steps((struct merge_step **)family->pdata, family->len, copy_loader, error);
    }
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        if (merged && step->chosen && merges[i].summary) {
            identify(merges[i].summary, step->first);
            g_ptr_array_add(portraits, portrait_new(g_steal_pointer(&merges[i].summary)));
        }
        g_clear_pointer(&merges[i].summary, summary_free);
    }
    return merged;
}

GPtrArray *portraits_read(const char *const *paths, struct copy *copy, struct step_choice choice,
                          GError **error)
{
    g_auto(Inputs) inputs = {0};
    if (!inputs_find(&inputs, paths, error) || !copy_add(copy, inputs.paths[INPUT_PART], error))
        return NULL;
    g_autoptr(GPtrArray) portraits = g_ptr_array_new_with_free_func(portrait_free);
    g_autoptr(GPtrArray) steps = copy_steps(copy, choice);
    return add_steps(steps, portraits, error) ? g_steal_pointer(&portraits) : NULL;
}
