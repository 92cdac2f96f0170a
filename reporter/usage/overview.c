// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/overview.h"

#include "schema/base/order.h"

// As a share of all core-seconds.
#define LEAST_SAVING 0.001

enum { MOST_COUNTED_SECONDS = 3 * DAY_SECONDS };

static int64_t months_before(int64_t time, int months)
{
    struct tm local = {0};
    localtime_r(&time, &local);
    local.tm_mon -= months;
    local.tm_isdst = -1;
    return mktime(&local);
}

// 0 unless it is of whole months.
static int months_in(struct period period)
{
    if (month_around(period.start).start != period.start ||
        month_around(period.end).start != period.end)
        return 0;
    return (int)lround((double)(period.end - period.start) / (30.44 * DAY_SECONDS));
}

static void find_earlier_periods(struct overview *overview, struct period period, int64_t now)
{
    int64_t end = MIN(period.end, now);
    bool is_this_month = period.end == INT64_MAX && period.start == month_around(now).start;
    int months = is_this_month ? 1 : period.end < INT64_MAX ? months_in(period) : 0;
    struct period *before = &overview->periods[PERIOD_BEFORE].period;
    struct period *last_year = &overview->periods[PERIOD_LAST_YEAR].period;
    if (period.start <= 0 || end <= period.start)
        return;
    before->start = months ? months_before(period.start, months) : 2 * period.start - end;
    before->end =
        end < period.end ? MIN(before->start + end - period.start, period.start) : period.start;
    *last_year = (struct period){months_before(period.start, 12), months_before(end, 12)};
    if (last_year->start >= before->start || last_year->start <= 0)
        *last_year = (struct period){0};
    if (before->start <= 0)
        *before = (struct period){0};
}

struct overview *overview_new(struct period period, int64_t now)
{
    struct overview *overview = g_new0(struct overview, 1);
    overview->strings = g_string_chunk_new(64);
    overview->periods[PERIOD_THIS].period = period;
    find_earlier_periods(overview, period, now);
    for (unsigned i = 0; i < OVERVIEW_PERIODS; i++)
        overview->periods[i].jobs.start = INT64_MAX;
    for (unsigned i = 0; i < SIZE_CLASSES; i++)
        overview->waits[i] = (struct size_waits){0, g_array_new(false, true, sizeof(uint32_t)),
                                                 g_array_new(false, false, sizeof(float))};
    return overview;
}

void overview_free(struct overview *overview)
{
    for (unsigned i = 0; i < OVERVIEW_PERIODS; i++)
        g_clear_pointer(&overview->periods[i].applications, table_free);
    for (unsigned i = 0; i < SIZE_CLASSES; i++) {
        g_array_unref(overview->waits[i].counts);
        g_array_unref(overview->waits[i].longer);
    }
    g_clear_pointer(&overview->motifs, table_free);
    g_clear_pointer(&overview->areas, table_free);
    g_string_chunk_free(overview->strings);
    g_free(overview);
}

static void note_machine(struct overview *overview, const char *cluster)
{
    if (cluster && !text_is(overview->machine, cluster))
        overview->machine = overview->machine ? "several machines"
                                              : g_string_chunk_insert(overview->strings, cluster);
}

static void add_wait(struct size_waits *waits, float seconds)
{
    waits->jobs++;
    if (seconds > MOST_COUNTED_SECONDS) {
        g_array_append_val(waits->longer, seconds);
        return;
    }
    if ((guint)seconds >= waits->counts->len)
        g_array_set_size(waits->counts, (guint)seconds + 1);
    g_array_index(waits->counts, uint32_t, (guint)seconds)++;
}

static void add_job(struct overview *overview, unsigned period, struct period covered,
                    struct period life, const struct indexed_job *job)
{
    struct overview_period *own = &overview->periods[period];
    own->jobs = (struct period){MIN(own->jobs.start, MAX(life.start, covered.start)),
                                MAX(own->jobs.end, MIN(life.end, covered.end))};
    if (life.start < covered.start)
        return;
    own->has_whole_job |= life.end < covered.end;
    if (period == PERIOD_THIS && job->wait_seconds >= 0)
        add_wait(&overview->waits[job->size_class % SIZE_CLASSES], job->wait_seconds);
}

void overview_add_job(struct overview *overview, unsigned period, const struct job *job,
                      int64_t now)
{
    struct indexed_job indexed = job_indexed(job, now);
    if (period == PERIOD_THIS)
        note_machine(overview, job->cluster);
    add_job(overview, period, job_covered(job, overview->periods[period].period),
            job_life(job, now), &indexed);
}

void overview_add_indexed(struct overview *overview, unsigned period, const struct indexed_job *job)
{
    add_job(overview, period, overview->periods[period].period,
            (struct period){job->start, job->end}, job);
}

size_t overview_savings(const struct overview *overview, struct saving savings[MOST_SAVINGS])
{
    const struct table *table = overview->periods[PERIOD_THIS].applications;
    double least = LEAST_SAVING * ledger_total(&table->overall.sums.ledger);
    size_t count = 0;
    EACH(const struct group, group, table->groups) {
        const struct ledger *ledger = &group->sums.ledger;
        const double wastes[WASTE_KINDS] = {
            ledger->seconds[CLASS_LOST], ledger_sum(ledger, CLASS_WAITING, CLASS_STALLED),
            ledger->seconds[CLASS_IO], ledger->wasted - ledger_waits(ledger)};
        for (enum waste waste = 0; waste < WASTE_KINDS; waste++) {
            size_t at = count;
            for (; at > 0 && savings[at - 1].core_seconds < wastes[waste]; at--)
                if (at < MOST_SAVINGS)
                    savings[at] = savings[at - 1];
            if (at < MOST_SAVINGS && wastes[waste] > least) {
                savings[at] = (struct saving){group->labels[0], waste, wastes[waste]};
                count = MIN(count + 1, MOST_SAVINGS);
            }
        }
    }
    return count;
}

static int by_wait(const void *left, const void *right)
{
    return ORDER(*(const float *)left, *(const float *)right);
}

// From the shortest, which is 0. The longer ones must be sorted.
static double ranked(const struct size_waits *waits, size_t rank)
{
    for (guint seconds = 0; seconds < waits->counts->len; seconds++) {
        if (rank < g_array_index(waits->counts, uint32_t, seconds))
            return seconds;
        rank -= g_array_index(waits->counts, uint32_t, seconds);
    }
    return g_array_index(waits->longer, float, rank);
}

struct queue_waits overview_waits(const struct overview *overview, unsigned size)
{
    const struct size_waits *waits = &overview->waits[size];
    size_t count = waits->jobs;
    g_array_sort(waits->longer, by_wait);
    if (count == 0)
        return (struct queue_waits){0, NAN, NAN, NAN};
    return (struct queue_waits){(double)count,
                                (ranked(waits, (count - 1) / 2) + ranked(waits, count / 2)) / 2,
                                ranked(waits, (9 * count - 1) / 10), ranked(waits, count - 1)};
}
