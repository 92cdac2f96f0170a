// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/usage/apportion.h"

#include "tests/unit/support.h"

enum { MOST_STEPS = 8, DAY = 24 * 3600 };

struct totals {
    double amounts[UNIT_COUNT];
    double joules;
    double steps;
};

static void add(void *context, struct usage *usage)
{
    struct totals *totals = context;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        cr_assert_geq(usage->amounts[unit], -1e-6);
        totals->amounts[unit] += usage->amounts[unit];
    }
    totals->joules += isnan(usage->joules) ? 0 : usage->joules;
    totals->steps += usage->counted;
}

// Its steps overlap at will, on nodes that draw 400 W.
static struct job random_job(GRand *random, int64_t earliest, struct job_step *steps)
{
    int64_t start = earliest + g_rand_int_range(random, 0, 300 * DAY);
    int length = g_rand_int_range(random, 1, 60 * DAY);
    int nodes = g_rand_int_range(random, 1, 9);
    struct job job = {
        .allocation = {.start = start,
                       .end = start + length,
                       .nodes = nodes,
                       .cpus = 64 * nodes,
                       .gpus = 4 * nodes},
        .shape = {64, 4, 850},
        .steps = steps,
        .step_count = g_rand_int_range(random, 1, MOST_STEPS + 1),
    };
    for (size_t i = 0; i < job.step_count; i++) {
        int from = g_rand_int_range(random, 0, length + 1);
        int to = g_rand_int_range(random, from, length + 1);
        double own = g_rand_int_range(random, 1, nodes + 1);
        steps[i] = (struct job_step){
            .id = (int32_t)i,
            .allocation = {.start = start + from,
                           .end = start + to,
                           .nodes = own,
                           .gpus = own,
                           .cpus = own * g_rand_int_range(random, 1, 65),
                           .joules = 400 * own * (to - from)},
            .measured = nothing_measured,
        };
    }
    return job;
}

static void add_period(struct totals *totals, const struct job *job, struct period period,
                       bool by_month)
{
    apportion(job, &(struct apportion_rules){period, .by_month = by_month},
              (struct usage_sink){add, totals});
}

Test(apportion, rows_add_up_to_the_allocation_and_twelve_months_to_the_year)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    struct period january;
    cr_assert(month_parse("2025-01", 0, &january));
    for (int i = 0; i < 500; i++) {
        struct job_step steps[MOST_STEPS];
        struct job job = random_job(random, january.start, steps);
        struct totals year = {0};
        struct totals split = {0};
        struct totals months = {0};
        add_period(&year, &job, PERIOD_ALL, false);
        add_period(&split, &job, PERIOD_ALL, true);
        struct period month = january;
        for (int number = 0; number < 12; number++, month = month_around(month.end))
            add_period(&months, &job, month, false);

        double seconds = (double)(job.allocation.end - job.allocation.start);
        const double sizes[] = {job.allocation.nodes, job.allocation.cpus, job.allocation.gpus};
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
            assert_near(year.amounts[unit], sizes[unit] * seconds, 1e-3);
            assert_near(months.amounts[unit], year.amounts[unit], 1e-3);
            assert_near(split.amounts[unit], year.amounts[unit], 1e-3);
        }
        assert_near(months.joules, year.joules, 1e-2);
        cr_assert_leq(year.joules, 400 * sizes[UNIT_NODE] * seconds + 1e-2);
        cr_assert(year.steps == (double)job.step_count && split.steps == year.steps);
    }
}
