// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/advise/habits.h"

#include "reporter/query/feed.h"
#include "reporter/query/job_list.h"
#include "reporter/usage/apportion.h"
#include "schema/base/keyed.h"
#include "schema/base/order.h"
#include "schema/base/shorthand.h"

struct gathering {
    struct selection *selection;
    struct keyed habits;
    int64_t now;
};

static void clear_habit(void *data)
{
    struct habit *habit = data;
    for (size_t i = 0; i < MOST_EXAMPLES; i++)
        g_free(habit->examples[i].id);
    g_free(habit->application);
    g_free(habit->text);
    g_free(habit->change);
}

void habits_clear(struct habits *habits)
{
    g_clear_pointer(&habits->all, g_array_unref);
    g_clear_pointer(&habits->people, g_array_unref);
}

static void add_saving(struct saving_at_best *sum, struct saving_at_best more, double share)
{
    sum->core_hours += share * more.core_hours;
    sum->kwh += share * more.kwh;
    sum->money += share * more.money;
    sum->simulated |= more.simulated;
}

static void add_amounts(void *amounts, struct usage *usage)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        ((double *)amounts)[unit] += usage->amounts[unit];
}

// In the first unit that the site has a rate for; NaN if it has none.
static double price_of(const struct config *config, const struct job *job, int64_t now)
{
    double amounts[UNIT_COUNT] = {0};
    struct job whole = *job;
    whole.covered = (struct period){0};
    apportion(&whole, &(struct apportion_rules){PERIOD_ALL, now, .unit = UNIT_BILLING},
              (struct usage_sink){add_amounts, amounts});
    struct prices prices = config_prices(config, job->partition);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (!isnan(prices.hourly[unit]) && amounts[unit] > 0)
            return prices.hourly[unit] * amounts[unit] / 3600;
    return NAN;
}

static void add_example(struct habit *habit, const char *id, double core_hours,
                        const struct finding *finding)
{
    struct example moving = {g_strdup(id), core_hours};
    if (core_hours > habit->examples[0].core_hours) {
        g_free(habit->text);
        g_free(habit->change);
        habit->text = finding_text(finding);
        habit->change = finding_change(finding);
    }
    for (struct example *at = habit->examples; at < habit->examples + MOST_EXAMPLES; at++) {
        struct example smaller = moving.core_hours > at->core_hours ? *at : moving;
        *at = moving.core_hours > at->core_hours ? moving : *at;
        moving = smaller;
    }
    g_free(moving.id);
}

static void take_job(void *context, struct job *job)
{
    struct gathering *gathering = context;
    struct selection *selection = gathering->selection;
    if (job_is_running(job) || job->allocation.end >= selection->period.end || !job->user ||
        !job_is_selected(selection, job))
        return;
    struct listed_job listed = job_assess(selection, job, gathering->now);
    g_autoptr(JobReport) report = listed.report;
    if (report->verdict != JOB_WASTEFUL)
        return;
    double held = ledger_total(&report->ledger);
    struct saving_at_best whole = {held / 3600, report->joules / JOULES_PER_KWH,
                                   price_of(selection->config, job, gathering->now),
                                   report->simulated};
    // Two findings may be of the same time, which can be saved only once.
    double left = held - ledger_useful(&report->ledger);
    EACH(const struct finding, finding, report->findings) {
        double seconds = MIN(finding->core_seconds, left);
        if (!(finding->core_seconds > 0 && seconds > 0))
            continue;
        left -= seconds;
        g_autofree char *key =
            g_strjoin("\n", report->user, finding->kind, finding->cause, listed.application, NULL);
        struct habit *habit = keyed_item(&gathering->habits, key);
        if (habit->jobs++ == 0) {
            habit->user = g_intern_string(report->user);
            habit->kind = finding->kind;
            habit->application = g_strdup(listed.application);
        }
        add_saving(&habit->saving, whole, seconds / held);
        add_example(habit, report->id, seconds / 3600, finding);
    }
}

static int costliest_habit_first(const void *left, const void *right)
{
    return ORDER(((const struct habit *)right)->saving.core_hours,
                 ((const struct habit *)left)->saving.core_hours);
}

static int costliest_person_first(const void *left, const void *right)
{
    return ORDER(((const struct person *)right)->saving.core_hours,
                 ((const struct person *)left)->saving.core_hours);
}

static void gather_people(struct habits *habits)
{
    struct keyed people = keyed_open(habits->people);
    g_array_sort(habits->all, costliest_habit_first);
    EACH(const struct habit, habit, habits->all) {
        struct person *person = keyed_item(&people, habit->user);
        person->user = habit->user;
        for (size_t i = 0; i < MOST_HABITS; i++) {
            if (!person->habits[i]) {
                person->habits[i] = habit;
                add_saving(&person->saving, habit->saving, 1);
                break;
            }
        }
    }
    keyed_close(&people);
    g_array_sort(habits->people, costliest_person_first);
}

bool habits_read(struct habits *habits, struct selection *selection, GError **error)
{
    *habits = (struct habits){g_array_new(false, true, sizeof(struct habit)),
                              g_array_new(false, true, sizeof(struct person))};
    g_array_set_clear_func(habits->all, clear_habit);
    struct gathering gathering = {selection, keyed_open(habits->all), time(NULL)};
    bool read =
        selection_open(selection, error) &&
        feed_records(selection, (struct feed_sinks){take_job, .context = &gathering}, error);
    keyed_close(&gathering.habits);
    gather_people(habits);
    return read;
}
