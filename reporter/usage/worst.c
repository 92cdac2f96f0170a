// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/worst.h"

static void clear_step(void *data)
{
    struct lossy_step *step = data;
    g_free(step->id);
    g_free(step->name);
    g_free(step->user);
    g_free(step->account);
}

struct worst worst_new(enum unit unit, unsigned most, struct labeller *labeller)
{
    struct worst worst = {unit, most, labeller,
                          .steps = g_array_new(false, false, sizeof(struct lossy_step))};
    g_array_set_clear_func(worst.steps, clear_step);
    return worst;
}

void worst_clear(struct worst *worst)
{
    g_array_unref(worst->steps);
}

static int by_falling_loss(const void *left, const void *right)
{
    const struct lossy_step *a = left;
    const struct lossy_step *b = right;
    if (a->lost_hours != b->lost_hours)
        return a->lost_hours > b->lost_hours ? -1 : 1;
    return strcmp(a->id, b->id);
}

void worst_finish(struct worst *worst)
{
    g_array_sort(worst->steps, by_falling_loss);
    g_array_set_size(worst->steps, MIN(worst->steps->len, worst->most));
}

void worst_add(void *context, struct usage *usage)
{
    struct worst *worst = context;
    double amount = usage->amounts[worst->unit];
    if (isnan(amount))
        return;
    worst->amount += amount;
    worst->measured_amount += isnan(usage->lost_share) ? 0 : amount;
    if (!(amount * usage->lost_share > 0))
        return;

    struct step_label label = step_label(usage->step_id, usage->component);
    struct lossy_step step = {
        .id = usage->job_label ? g_strdup_printf("%s.%s", usage->job_label, label.text)
                               : g_strdup_printf("%u.%s", usage->job_id, label.text),
        .name = worst->labeller->anonymous ? NULL : g_strdup(usage->name),
        .user = g_strdup(labeller_user(worst->labeller, usage->user)),
        .account = g_strdup(usage->account),
        .application = application_label(usage->kind, usage->application),
        .nodes = usage->nodes,
        .hours = amount / 3600,
        .lost_percent = 100 * usage->lost_share,
        .lost_hours = amount / 3600 * usage->lost_share,
        .lost_kwh = usage->joules / JOULES_PER_KWH * usage->lost_share,
        .simulated = usage->simulated,
    };
    if (g_array_append_val(worst->steps, step)->len >= 2 * worst->most)
        worst_finish(worst);
}
