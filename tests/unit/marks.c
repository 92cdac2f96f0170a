// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/marks.h"

#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

Test(marks, give_the_true_state_at_every_instant_however_long_the_run)
{
    static struct marks marks;
    for (int log2_stretch = 12; log2_stretch <= 42; log2_stretch += 5) {
        int64_t stretch = (INT64_C(1) << log2_stretch) + 12345;
        int64_t end = SIMULATION_START_NS;
        marks_start(&marks, end);
        for (int i = 0; i < 1000; i++, end += stretch)
            marks_fill(&marks, i % 3, end, end + stretch);

        unsigned level = marks_level(&marks);
        cr_assert(level == LEVEL_FINEST ||
                  (end - SIMULATION_START_NS) >> level >= MARK_COUNT / 2 - 1);
        cr_assert_geq(marks_next_instant(&marks), end);
        for (int64_t cell = cell_from(level, SIMULATION_START_NS); cell < cell_from(level, end);
             cell++) {
            int64_t since_start = instant_of(level, cell) - SIMULATION_START_NS;
            int64_t into = since_start % stretch;
            unsigned state = since_start / stretch % 3;
            uint16_t mark = marks_at(&marks, cell);
            cr_assert_eq(mark_state(mark), state);
            cr_assert_eq(mark_reach(mark),
                         state ? reach_of_distance(MIN(into, stretch - into)) : 0);
        }
    }
}

Test(marks, survive_a_kill_in_the_middle_of_thinning)
{
    static struct marks marks;
    static struct marks before;
    marks_start(&marks, SIMULATION_START_NS);
    for (int64_t i = 0; i < 500; i++)
        marks_fill(&marks, i % 5, SIMULATION_START_NS + i * 1000000,
                   SIMULATION_START_NS + (i + 1) * 1000000);
    before = marks;
    marks_coarsen(&marks, LEVEL_FINEST + 1);
    marks.head = before.head; // all was written but the last store

    int64_t first = cell_of(LEVEL_FINEST, SIMULATION_START_NS);
    for (int64_t cell = first; cell < first + MARK_COUNT; cell++)
        cr_assert_eq(marks_at(&marks, cell), marks_at(&before, cell));
}

// One stretch of work whose thirds are in a kernel, outside any, and in a region that is still
// open.
Test(marks, of_kernels_reach_to_the_ends_of_their_whole_stretch)
{
    enum { SITE = 10, KERNEL = 20, REGION = 30 };
    static struct marks marks;
    for (int64_t third = 1000000; third < 1000 * NS_PER_SECOND; third *= 13) {
        int64_t from = SIMULATION_START_NS + third;
        int64_t to = from + 3 * third;
        marks_start(&marks, SIMULATION_START_NS);
        marks_end_stretch(&marks, STATE_WAITING, REGION, SIMULATION_START_NS, from);
        marks_extend(&marks, KERNEL, from, from + third);
        marks_extend(&marks, 0, from, from + 2 * third);
        marks_end_stretch(&marks, SITE, REGION, from, to);

        unsigned level = marks_level(&marks);
        for (int64_t cell = cell_from(level, SIMULATION_START_NS); cell < cell_from(level, to);
             cell++) {
            int64_t instant = instant_of(level, cell);
            unsigned state = (unsigned[]){STATE_WAITING, KERNEL, SITE,
                                          REGION}[(instant - SIMULATION_START_NS) / third];
            cr_assert_eq(mark_state(marks_at(&marks, cell)), state);
            cr_assert_eq(mark_reach(marks_at(&marks, cell)),
                         state ? reach_of_distance(MIN(instant - from, to - instant)) : 0);
        }
    }
}

Test(marks, that_are_erased_can_be_made_again_and_earlier_ones_stay)
{
    static struct marks marks;
    int64_t middle = SIMULATION_START_NS + NS_PER_SECOND;
    int64_t end = middle + NS_PER_SECOND;
    marks_start(&marks, SIMULATION_START_NS);
    marks_fill(&marks, STATE_PAUSED, SIMULATION_START_NS, end);
    marks_erase_from(&marks, middle);
    marks_fill(&marks, STATE_WORKING, middle, end);

    unsigned level = marks_level(&marks);
    for (int64_t cell = cell_from(level, SIMULATION_START_NS); cell < cell_from(level, end); cell++)
        cr_assert_eq(mark_state(marks_at(&marks, cell)),
                     instant_of(level, cell) < middle ? STATE_PAUSED : STATE_WORKING);
}
