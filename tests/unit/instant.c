// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/instant.h"
#include "tests/unit/support.h"

Test(instant, lies_in_its_cell_and_among_the_finer_instants)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        unsigned level = g_rand_int_range(random, LEVEL_FINEST + 1, LEVEL_COARSEST + 1);
        int64_t cell = cell_of(level, (int64_t)g_rand_int(random) << 29);
        int64_t instant = instant_of(level, cell);
        cr_assert_eq(cell_of(level, instant), cell);
        cr_assert_eq(instant_of(level - 1, cell_of(level - 1, instant)), instant);
    }
}

Test(instant, does_not_alias_with_a_period_of_one_cell)
{
    for (unsigned level = LEVEL_FINEST; level < 40; level++) {
        int in_first_tenth = 0;
        for (int64_t cell = 1000; cell < 9000; cell++)
            in_first_tenth +=
                instant_of(level, cell) - (cell << level) < (INT64_C(1) << level) / 10;
        assert_near(in_first_tenth, 800.0, 110);
    }
}

Test(instant, a_reach_holds_exactly_up_to_its_margin)
{
    cr_assert_eq(reach_of_distance(-5), 0);
    for (unsigned reach = 1; reach < REACH_COUNT; reach++) {
        cr_assert_eq(reach_of_distance(margin_of_reach(reach)), reach);
        cr_assert_eq(reach_of_distance(margin_of_reach(reach) - 1), reach - 1);
    }
    cr_assert_eq(margin_of_reach(reach_covering(0)), 1 << 14);
    cr_assert_eq(margin_of_reach(reach_covering(1000000)), 1 << 20);
    cr_assert_eq(reach_covering(NS_PER_SECOND), REACH_COUNT);
}
