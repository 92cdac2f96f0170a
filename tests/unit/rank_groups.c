// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/rank_groups.h"

#include "tests/unit/support.h"

// The groups, as "RANKS|RANKS", of ranks that work `share` of 255 in each window, give or take 20.
static void assert_groups(uint32_t count, int (*share)(uint32_t rank, int window),
                          const char *expected)
{
    g_autoptr(GArray) profiles = g_array_new(false, false, sizeof(struct rank_profile));
    for (uint32_t rank = count; rank-- > 0;) {
        struct rank_profile profile = {.rank = rank};
        for (int i = 0; i < MAP_WINDOWS; i++)
            profile.shares[i] =
                (uint8_t)(share(rank, i) - 20 +
                          (int)(scramble((uint64_t)rank * MAP_WINDOWS + (unsigned)i) % 41));
        g_array_append_val(profiles, profile);
    }
    g_autoptr(GArray) groups = rank_groups_find(profiles, 0.04);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < groups->len; i++)
        g_string_append_printf(found, "%s%s", i ? "|" : "",
                               g_array_index(groups, struct rank_group, i).ranks);
    cr_assert_str_eq(found->str, expected, "found %s", found->str);
}

static int alike(uint32_t rank, int window)
{
    (void)rank;
    return 100 + window;
}

Test(rank_groups, noise_makes_no_groups)
{
    assert_groups(1, alike, "0");
    assert_groups(2, alike, "0–1");
    assert_groups(3, alike, "0–2");
    assert_groups(3000, alike, "0–2999");
}

// The two halves work as much as each other, but at different times.
static int halves_and_one(uint32_t rank, int window)
{
    return rank == 7 ? 230 : (rank < 500) == (window < MAP_WINDOWS / 2) ? 180 : 60;
}

Test(rank_groups, one_straggler_stands_apart_from_two_large_groups)
{
    assert_groups(1000, halves_and_one, "500–999|0–6, 8–499|7");
}

static int every_other(uint32_t rank, int window)
{
    (void)window;
    return rank % 2 ? 60 : 200;
}

Test(rank_groups, a_long_list_of_members_is_cut_short)
{
    assert_groups(2, every_other, "0|1");
    assert_groups(17, every_other, "0, 2, 4, 6, 8, 10, 12, 14, …|1, 3, 5, 7, 9, 11, 13, 15");
}
