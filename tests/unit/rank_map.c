// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/rank_map.h"

#include "tests/unit/support.h"

// Four cells of 1,024 ns. Rank 0 works through the first, and its node is done after the second;
// rank 1 works half of the time. The last cell is a pause.
Test(rank_map, an_ended_rank_waits_and_a_pause_is_unknown)
{
    struct instant_tally tallies[4] = {[3].paused = true};
    g_autoptr(GArray) none = g_array_new(false, false, 1);
    struct run run = {
        .suspensions = none, .ended_ns = 4095, .instant_count = 4, .tallies = tallies};
    g_autoptr(GArray) slices = g_array_new(false, false, sizeof(struct named_slice));
    g_array_append_vals(slices, (struct named_slice[]){{.end_ns = 2048}, {.end_ns = 4095}}, 2);
    struct rank_map *map =
        rank_map_new(2, (struct span){0, 4095}, 4, &(struct slicing){.slices = slices});

    g_autoptr(Part) part = part_new();
    const uint8_t shares[2][4] = {{255, 0}, {128, 128, 128, 0}};
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct piece *piece = part_add_piece(part);
        g_array_append_vals(piece->ranks, &(struct part_rank){.rank = rank}, 1);
        piece->activity.level = 10;
        piece->activity.band_count = rank ? 4 : 2;
        g_byte_array_append(piece->activity.shares, shares[rank], piece->activity.band_count);
        rank_map_add_piece(map, &run, piece, "n1", false);
    }

    cr_assert_eq(map->column_count, 4);
    assert_near((double)map->cells[0].working_ns, 1024, 0.01);
    cr_assert(map->cells[2].alive_ns == 1024 && map->cells[2].working_ns == 0);
    cr_assert(map->cells[3].alive_ns == 0 && map->cells[7].alive_ns == 0);
    assert_near(map->periods[0].working_ns / map->periods[0].alive_ns, 0.5, 0.01);
    assert_near(map->periods[1].working_ns / map->periods[1].alive_ns, 0.25, 0.01);
    assert_near(map->periods[1].busiest, 0.5, 0.01);
    rank_map_free(map);
}
