// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/apportion.h"

#include "reporter/model/summary.h"
#include "tests/unit/support.h"

enum { MOST_STEPS = 8, DAY = 24 * 3600 };

struct totals {
    double amounts[HELD_UNITS];
    double joules;
    double steps;
    double busy;
};

static void add(void *context, struct usage *usage)
{
    struct totals *totals = context;
    for (enum unit unit = 0; unit < HELD_UNITS; unit++) {
        cr_assert_geq(usage->amounts[unit], -1e-6);
        totals->amounts[unit] += usage->amounts[unit];
    }
    for (int i = 0; i < CLASS_COUNT; i++)
        cr_assert_geq(usage->ledger->seconds[i], 0);
    assert_near(ledger_total(usage->ledger), usage->amounts[UNIT_CORE], 1e-3);
    cr_assert_leq(usage->ledger->wasted, usage->amounts[UNIT_CORE] + 1e-3);
    totals->busy += usage->ledger->seconds[CLASS_BUSY];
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
        .shape = {64, 4, 850, NAN},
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
        for (size_t j = 0; j < job.step_count; j++) {
            steps[j].allocation.cpu_seconds = g_rand_double_range(random, -1e7, 1e8);
            steps[j].measured.lost_share = j % 2 ? g_rand_double(random) : NAN;
            steps[j].measured.waiting_share = g_rand_double(random);
        }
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
        for (enum unit unit = 0; unit < HELD_UNITS; unit++) {
            assert_near(year.amounts[unit], sizes[unit] * seconds, 1e-3);
            assert_near(months.amounts[unit], year.amounts[unit], 1e-3);
            assert_near(split.amounts[unit], year.amounts[unit], 1e-3);
        }
        assert_near(months.joules, year.joules, 1e-2);
        assert_near(months.busy, year.busy, 1e-2);
        cr_assert_leq(year.joules, 400 * sizes[UNIT_NODE] * seconds + 1e-2);
        cr_assert(year.steps == (double)job.step_count && split.steps == year.steps);
    }
}

// On nodes that draw 400 W.
static struct job_step slurm_step(int32_t id, const char *nodes, double cpus, int start, int end)
{
    double count = strchr(nodes, '[') ? 2 : 1;
    return (struct job_step){id, NO_COMPONENT, nodes,
                             .allocation = {.start = 1000 + start,
                                            1000 + end,
                                            .nodes = count,
                                            .cpus = cpus,
                                            .joules = 400.0 * count * (end - start)},
                             .measured = nothing_measured};
}

static struct job job_with(struct job_step *steps, size_t count, double nodes, double cores)
{
    return (struct job){
        .allocation = {.start = 1000, 1200, .nodes = nodes, .cpus = 8 * nodes, .joules = NAN},
        .shape = {cores, NAN, 20000, NAN},
        .steps = steps,
        .step_count = count};
}

Test(apportion, rows_that_each_carry_the_nodes_energy_are_never_added_twice)
{
    struct job_step steps[] = {slurm_step(STEP_BATCH, "n1", 8, 0, 200),
                               slurm_step(0, "n1", 6, 0, 100), slurm_step(1, "n1", 2, 0, 100),
                               slurm_step(2, "n1", 2, 100, 150), slurm_step(3, "n1", 8, 100, 200)};
    steps[4].allocation.name = TOP_STEP_NAME;
    struct job job = job_with(steps, 5, 1, 8);
    jobs_charge(&job, 1, 2000);
    const double seconds[] = {50, 75, 25, 50};
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
        g_autoptr(Summary) summary = summary_new();
        summary_identify(summary, &job, &steps[i]);
        assert_near(steps[i].charge.node_seconds, seconds[i], 1e-9);
        assert_near(summary->energy_joules, 400 * seconds[i], 1e-6);
        assert_near(summary->mean_node_watts, 400, 1e-9);
        cr_assert_str_eq(summary->energy_source, "slurm");
        cr_assert_eq(summary->energy_estimated, i != 3);
    }
    cr_assert(!steps[4].charge.known);
}

Test(apportion, a_job_on_part_of_a_node_gets_that_part_and_an_absurd_figure_is_unknown)
{
    const double figures[] = {40000, 1e12, NAN, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        struct job_step step = slurm_step(0, "n1", 8, 0, 100);
        step.allocation.joules = figures[i];
        struct job job = job_with(&step, 1, 1, 32);
        jobs_charge(&job, 1, 2000);
        cr_assert(step.charge.node_seconds == 25 && step.charge.estimated);
        cr_assert(i ? isnan(step.charge.joules) : step.charge.joules == 10000);
    }
}

Test(apportion, node_lists_are_read_in_every_form_and_nonsense_does_no_harm)
{
    const struct {
        const char *list;
        double seconds;
    } cases[] = {
        {"r1n[09-10]", 150},  {"r[1,3]n09", 150},   {"x,r1n[09]", 150}, {"r1n[9-10]", 200},
        {"r[2-3]n[09]", 200}, {"r1n[", 200},        {"r1n[9-1]", 200},  {"[0-99999999999]", 200},
        {"r1n[,,]", 200},     {"[1][1][1]x]", 200}, {"", 200},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct job_step steps[] = {slurm_step(0, "r1n09", 4, 0, 100),
                                   slurm_step(1, cases[i].list, 8, 0, 100)};
        steps[1].allocation.nodes = 2;
        struct job job = job_with(steps, 2, 4, 8);
        jobs_charge(&job, 1, 2000);
        cr_assert_eq(steps[1].charge.node_seconds, cases[i].seconds, "%s", cases[i].list);
    }
}

Test(apportion, a_measured_length_places_a_step_whose_start_or_end_slurm_lost)
{
    struct job_step runs[] = {slurm_step(0, "n1", 8, 0, 50), slurm_step(1, "n1", 8, 0, 200)};
    runs[0].allocation.name = runs[1].allocation.name = "hydra_pmi_proxy";
    runs[1].measured.seconds = 30.2;
    struct job job = job_with(runs, 2, 1, 8);
    jobs_charge(&job, 1, 2000);
    cr_assert(runs[0].charge.node_seconds == 50 && runs[1].charge.node_seconds == 30);

    struct job_step across = slurm_step(0, "n1", 8, 100, 200);
    across.allocation.state = RESIZING;
    across.measured.seconds = 150;
    struct job rows[] = {job_with(&across, 1, 2, 8), job_with(NULL, 0, 1, 8)};
    rows[0].allocation.state = RESIZING;
    rows[1].allocation.end = 1400;
    jobs_charge(rows, 2, 2000);
    cr_assert_eq(across.charge.node_seconds, 150);
}
