// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/worst.h"

#include "schema/base/order.h"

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
    return a->wasted_hours != b->wasted_hours ? ORDER(b->wasted_hours, a->wasted_hours)
                                              : strcmp(a->id, b->id);
}

void worst_finish(struct worst *worst)
{
    g_array_sort(worst->steps, by_falling_loss);
    g_array_set_size(worst->steps, MIN(worst->steps->len, worst->most));
    if (worst->steps->len == worst->most)
        worst->least_hours =
            g_array_index(worst->steps, struct lossy_step, worst->most - 1).wasted_hours;
}

static const char *largest_waste(const struct ledger *ledger)
{
#define X(identifier, name, ...) #name,
    static const char *const names[] = {LEDGER_CLASSES(X)};
#undef X
    enum ledger_class last =
        ledger && 2 * ledger_waits(ledger) < ledger->wasted ? CLASS_UNUSED : CLASS_IO;
    enum ledger_class most = last == CLASS_IO ? CLASS_LOST : CLASS_IDLE;
    for (enum ledger_class i = most; ledger && i <= last; i++)
        most = ledger->seconds[i] > ledger->seconds[most] ? i : most;
    return names[most];
}

// Time outside steps has only its job's id.
static char *id_of(const struct usage *usage)
{
    g_autofree char *job =
        usage->job_label ? g_strdup(usage->job_label) : g_strdup_printf("%u", usage->job_id);
    bool whole = usage->kind == USAGE_OUTSIDE || usage->kind == USAGE_JOB;
    return g_strjoin(".", job, whole ? NULL : step_label(usage->step_id, usage->component).text,
                     NULL);
}

void worst_add(void *context, struct usage *usage)
{
    struct worst *worst = context;
    double amount = usage->amounts[worst->unit];
    if (isnan(amount))
        return;
    worst->amount += amount;
    worst->measured_amount += isnan(usage->lost_share) ? 0 : amount;
    double share = usage_wasted_share(usage);
    if (!(amount * share > 0) || amount / 3600 * share < worst->least_hours)
        return;

    bool by_class = worst->unit == UNIT_CORE && usage->ledger && !isnan(usage->lost_share);
    struct lossy_step step = {
        .id = id_of(usage),
        .wasted_hours = amount / 3600 * share,
        .wasted_percent = 100 * share,
        .wasted_kwh = usage->joules / JOULES_PER_KWH * share,
        .mostly = largest_waste(usage->ledger),
        .name = worst->labeller->anonymous ? NULL : g_strdup(usage->name),
        .user = g_strdup(labeller_user(worst->labeller, usage->user)),
        .account = g_strdup(usage->account),
        .application = application_label(usage->kind, usage->application),
        .nodes = usage->nodes,
        .hours = amount / 3600,
        .lost_percent = 100 * usage->lost_share,
        .lost_hours =
            (by_class ? usage->ledger->seconds[CLASS_LOST] : amount * usage->lost_share) / 3600,
        .lost_kwh = usage->joules / JOULES_PER_KWH * usage->lost_share,
        .simulated = usage->simulated,
    };
    if (g_array_append_val(worst->steps, step)->len >= 2 * worst->most)
        worst_finish(worst);
}
