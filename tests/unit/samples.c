// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/samples.h"

#include "tests/unit/support.h"

static int by_value(const void *left, const void *right)
{
    double a = ((const struct sample *)left)->value;
    double b = ((const struct sample *)right)->value;
    return (a > b) - (a < b);
}

static double random_value(GRand *random, int kind)
{
    if (kind == 0)
        return g_rand_int_range(random, -3, 20);
    return kind == 1 ? g_rand_double_range(random, 200, 850)
                     : ldexp(g_rand_double(random) - 0.5, g_rand_int_range(random, -60, 60));
}

Test(samples, quartiles_are_those_of_a_plain_sort)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    for (int round = 0; round < 90; round++) {
        size_t count = (size_t)pow(1.145, round);
        struct sample *samples = g_new(struct sample, count);
        double total = 0;
        for (size_t i = 0; i < count; i++) {
            samples[i] = (struct sample){random_value(random, round % 3),
                                         g_rand_int_range(random, 1, 99), .count = 1};
            total += samples[i].weight;
        }
        struct sample *plain = g_memdup2(samples, count * sizeof *samples);
        qsort(plain, count, sizeof *plain, by_value);

        samples_sort(samples, count);
        struct quantiler quantiler = quantiler_start((double)count, total);
        size_t misplaced = 0;
        for (size_t i = 0; i < count; i++) {
            misplaced += samples[i].value != plain[i].value;
            quantiler_add(&quantiler, &samples[i]);
        }
        struct spread spread = quantiler_finish(&quantiler);
        cr_assert(misplaced == 0 && spread.least == plain[0].value &&
                  spread.most == plain[count - 1].value);

        for (int quartile = 0; quartile < 3; quartile++) {
            double at = (double)(count - 1) * (quartile + 1) / 4;
            double below = plain[(size_t)at].value;
            cr_assert_eq(spread.by_count[quartile],
                         below + (plain[(size_t)ceil(at)].value - below) * (at - floor(at)));
            size_t reached = 0;
            double weight = plain[0].weight;
            while (weight < total * (quartile + 1) / 4)
                weight += plain[++reached].weight;
            cr_assert_eq(spread.by_weight[quartile], plain[reached].value);
        }
        g_free(samples);
        g_free(plain);
    }
}
