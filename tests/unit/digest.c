// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/digest.h"

#include "tests/unit/support.h"

static struct summary *load(void *loads, const struct job *job, const struct job_step *step,
                            GError **error)
{
    (void)job;
    (void)error;
    ++*(int *)loads;
    struct summary *summary = summary_new();
    summary->status = STATUS_COMPLETE;
    summary->ranks = 750080;
    summary->elapsed_seconds = 86399.123;
    summary->lost_share = step->measured.lost_share;
    summary->lost_seconds = summary->lost_share * summary->elapsed_seconds;
    summary->mpi_calls = 123456789012345;
    summary->energy_joules = 2.5e11;
    summary->energy_estimated = true;
    summary->load_balance = 0.571;
    summary->deadlock_seconds = 3600;
    return summary;
}

// Every `stride`th step is measured, with this chance.
static struct job job_of_steps(size_t count, double chance, size_t stride)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    struct job job = {.id = 1, .steps = g_new0(struct job_step, count), .step_count = count};
    for (size_t i = 0; i < count; i++) {
        struct job_step *step = &job.steps[i];
        *step = (struct job_step){(int32_t)i, NO_COMPONENT, .measured = nothing_measured};
        step->allocation =
            (struct allocation){.start = 1, .end = g_rand_int_range(random, 2, 99), .cpus = 8};
        step->charge.node_seconds = (double)(step->allocation.end - step->allocation.start);
        step->measured.summarised = true;
        if (i % stride == 0 && g_rand_double(random) < chance)
            step->measured.lost_share = g_rand_double(random);
    }
    return job;
}

static double lost_usage(const struct job_step *step)
{
    return step->measured.lost_share * (double)(step->allocation.end - step->allocation.start);
}

// Returns the part of the measured steps that the digest covers, whose total it must get right.
static double check_round_trip(struct job job)
{
    int loads = 0;
    g_autofree char *text = digest_write(&job, (struct summary_loader){load, &loads}, NULL);
    cr_assert_leq(strlen(text), DIGEST_MOST_BYTES);
    cr_assert_lt(loads, 30);

    g_autoptr(Digest) digest = digest_read(text, NULL);
    cr_assert(digest, "%s", text);
    struct job copy = job;
    copy.steps = g_memdup2(job.steps, job.step_count * sizeof *job.steps);
    for (size_t i = 0; i < job.step_count; i++)
        copy.steps[i].measured = nothing_measured;
    digest_attach(digest, &copy, true);

    double truth = 0;
    double told = 0;
    double covered = 0;
    double measured = 0;
    for (size_t i = 0; i < job.step_count; i++) {
        measured += !isnan(job.steps[i].measured.lost_share);
        if (isnan(copy.steps[i].measured.lost_share))
            continue;
        covered++;
        truth += lost_usage(&job.steps[i]);
        told += lost_usage(&copy.steps[i]);
    }
    assert_near(told / truth, 1, 1e-4);
    g_free(job.steps);
    g_free(copy.steps);
    return covered / measured;
}

Test(digest, covers_every_step_of_any_regular_job_within_its_cap)
{
    for (size_t count = 1; count < 40; count++)
        cr_assert_eq(check_round_trip(job_of_steps(count, 1, 1)), 1);
    cr_assert_eq(check_round_trip(job_of_steps(10000, 1, 1)), 1);
    cr_assert_eq(check_round_trip(job_of_steps(10000, 1, 3)), 1);
}

Test(digest, leaves_unknown_the_steps_that_it_has_no_room_to_name)
{
    double covered = check_round_trip(job_of_steps(10000, 0.5, 1));
    cr_assert(covered > 0 && covered < 0.1);
}

Test(digest, keeps_large_numbers_and_leaves_unknown_ones_unknown)
{
    struct job job = job_of_steps(1, 1, 1);
    g_autofree char *text = digest_write(&job, (struct summary_loader){load, &(int){0}}, NULL);
    g_autoptr(Digest) digest = digest_read(text, NULL);
    g_autoptr(Summary) summary = digest_summary(digest, &job, job.steps);
    cr_assert_eq(summary->ranks, 750080);
    cr_assert_eq(summary->mpi_calls, 123456789012345);
    cr_assert_eq(summary->energy_joules, 2.5e11);
    cr_assert(summary->energy_estimated && !summary->energy_simulated);
    cr_assert(isnan(summary->mean_node_watts) && summary->culprits->len == 0);
    cr_assert_eq(summary->load_balance, 0.571);
    cr_assert_eq(summary->deadlock_seconds, 3600);
    cr_assert(isnan(summary->parallel_efficiency) && isnan(summary->cpu_wait_seconds));
    g_free(job.steps);
}

Test(digest, ignores_numbers_after_those_that_it_knows)
{
    struct job job = job_of_steps(1, 1, 1);
    job.row.admin_comment = "JS1:H4sIAAAA";
    job.row.system_comment = "workviz:1 0=0,4,2,1,0.4,0,0,56,,,0,2,1,0.6,0.5,0,0.25,7,,8";
    g_autoptr(Digest) digest = digest_of(&job, NULL);
    cr_assert(digest && !digest_is_crowded_out(&job));
    g_autoptr(Summary) summary = digest_summary(digest, &job, job.steps);
    cr_assert_eq(summary->cpu_wait_seconds, 0.25);
    g_free(job.steps);
}

Test(digest, takes_no_other_text_for_its_own)
{
    const char *others[] = {
        "",
        "JS1:H4sIAAAA",
        "workviz",
        "workviz:",
        "workviz:0",
        "workviz:1x",
        "workviz:1 ",
        "workviz:1 see ticket 7",
        "workviz:1 0=9,,,,,,,,,,0",
        "workviz:1 0=0",
        "note workviz:1",
        "workviz:1 others=0.5,1-9:0",
        "workviz:1 others=0.5,99999999999",
        "workviz:1 lost=5%;JS1:x",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(digest_read(others[i], &error), "%s", others[i]);
        cr_assert_null(error);
    }
}
