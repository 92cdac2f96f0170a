// SPDX-License-Identifier: GPL-2.0-or-later
// The shim's recorder and its polling, on a clock that the test moves.
#include <sys/resource.h>

#include "spank/shim/measured.h"
#include "spank/shim/polling.h"
#include "spank/shim/recorder.h"
#include "spank/shim/stretch.h"
#include "tests/unit/support.h"

#define US INT64_C(1000)
#define MS (1000 * US)

static int64_t now_ns; // 0 leaves the real clocks to the other suites
static int64_t off_cpu_ns;
static struct rusage switches;
static int64_t start_ns;
static struct slot slot;
static const char sites[2];

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker's --wrap gives these their names
int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    int64_t ns = now_ns - (clock == CLOCK_THREAD_CPUTIME_ID ? off_cpu_ns : 0);
    *time = (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    return now_ns ? 0 : __real_clock_gettime(clock, time);
}

int __real_getrusage(int who, struct rusage *usage);
int __wrap_getrusage(int who, struct rusage *usage)
{
    *usage = switches;
    return now_ns ? 0 : __real_getrusage(who, usage);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)

static void start(void)
{
    now_ns = start_ns = 1000 * NS_PER_SECOND;
    measured.slot = &slot;
    gate = measured.owner_gate = GATE_OWNER | ((1U << GROUP_COUNT) - 1);
    stretch_start(counter_read());
}

TestSuite(recorder, .init = start);
TestSuite(polling, .init = start);

static struct entry enter_barrier(const void *site)
{
    return recorder_enter_blocking(CALL_Barrier, 1U << GROUP_COLLECTIVE, site);
}

static void work_then_wait(int64_t work_ns, int64_t wait_ns, const void *site)
{
    now_ns += work_ns;
    struct entry entry = enter_barrier(site);
    now_ns += wait_ns;
    recorder_leave(CALL_Barrier, entry);
}

// After a gap, a poll of 1 µs.
static void poll_once(int64_t gap_ns, int found)
{
    now_ns += gap_ns;
    struct entry entry = recorder_enter_poll(CALL_Test, sites);
    now_ns += US;
    recorder_leave_poll(CALL_Test, entry, &found);
}

static void poll_for(int64_t ns, int64_t gap_ns)
{
    for (int64_t end_ns = now_ns + ns; now_ns < end_ns;)
        poll_once(gap_ns, false);
}

// The part of the instants so far that are marked with a state.
static double share_of(unsigned state)
{
    unsigned level = marks_level(&slot.marks);
    int64_t first = cell_from(level, start_ns);
    int64_t end = cell_from(level, marks_next_instant(&slot.marks));
    double count = 0;
    for (int64_t cell = first; cell < end; cell++)
        count += mark_state(marks_at(&slot.marks, cell)) == state;
    return count / (double)(end - first);
}

Test(recorder, a_blocking_call_is_a_wait_and_the_work_before_it_has_its_site)
{
    for (int i = 0; i < 100; i++) {
        work_then_wait(5 * MS, 1 * MS, &sites[0]);
        work_then_wait(3 * MS, 1 * MS, &sites[1]);
    }
    cr_assert_eq(slot.timers[CALL_Barrier].count, 200);
    cr_assert_eq(slot.timers[CALL_Barrier].ticks, 200 * MS);
    cr_assert_eq(slot.place_count, 2);
    cr_assert_float_eq(share_of(STATE_WAITING), 0.2, 0.01);
    cr_assert_float_eq(share_of(STATE_FIRST_PLACE), 0.5, 0.01);
    cr_assert_float_eq(share_of(STATE_FIRST_PLACE + 1), 0.3, 0.01);
}

Test(recorder, the_slot_shows_the_wait_in_progress_to_one_who_finds_the_rank_dead)
{
    now_ns += 7 * MS;
    enter_barrier(sites);
    cr_assert(slot_state(&slot) == STATE_WAITING && slot.call == CALL_Barrier);
    cr_assert_eq(slot_since_ns(&slot), start_ns + 7 * MS);
}

Test(recorder, calls_that_mpi_makes_within_a_call_do_not_count)
{
    struct entry outer = enter_barrier(sites);
    work_then_wait(MS, MS, sites);
    cr_assert_eq(slot_state(&slot), STATE_WAITING);
    recorder_leave(CALL_Barrier, outer);
    cr_assert(slot.timers[CALL_Barrier].count == 1 && slot.timers[CALL_Barrier].ticks == 2 * MS);
}

Test(recorder, a_group_that_is_left_out_is_work)
{
    gate = measured.owner_gate &= ~(1U << GROUP_COLLECTIVE);
    work_then_wait(MS, MS, sites);
    cr_assert(slot.timers[CALL_Barrier].count == 0 && slot_since_ns(&slot) == start_ns);
}

Test(recorder, a_jump_out_of_a_call_ends_its_wait_and_later_calls_count)
{
    enter_barrier(sites);
    now_ns += MS;
    recorder_escape();
    cr_assert_eq(slot_state(&slot), STATE_WORKING);
    uint64_t before = slot.timers[CALL_Barrier].count;
    work_then_wait(MS, MS, sites);
    cr_assert_eq(slot.timers[CALL_Barrier].count, before + 1);
}

Test(recorder, frequent_short_calls_are_all_counted_and_their_time_is_sampled)
{
    int timed = 0;
    for (int i = 0; i < 100000; i++) {
        struct entry entry = recorder_enter_nonblocking(CALL_Isend);
        now_ns += 200;
        recorder_leave_nonblocking(CALL_Isend, entry);
        timed += entry.kind != ENTRY_UNTIMED;
    }
    cr_assert_eq(slot.timers[CALL_Isend].count, 100000);
    cr_assert_float_eq((double)slot.timers[CALL_Isend].ticks, 100000 * 200, 15 * 200);
    cr_assert_lt(timed, 20000);
    cr_assert_eq(slot_since_ns(&slot), start_ns);
}

Test(polling, polls_close_together_are_a_wait_until_one_finds_something)
{
    poll_for(30 * MS, 2 * US);
    poll_once(2 * US, true);
    work_then_wait(70 * MS, 0, sites);
    cr_assert_float_eq((double)slot.polling_ticks, 30 * MS, 100 * US);
    cr_assert_float_eq(share_of(STATE_WAITING), 0.3, 0.01);
    cr_assert_eq(slot.found_polls, 1);
}

Test(polling, polls_between_pieces_of_work_are_work)
{
    poll_for(100 * MS, 20 * US);
    cr_assert(slot.polling_ticks == 0 && slot.timers[CALL_Test].count > 4000);
}

Test(polling, testing_a_few_requests_in_a_row_does_not_break_a_stretch_of_work)
{
    for (int i = 0; i < 100; i++) {
        poll_for(40 * US, 0);
        now_ns += MS;
    }
    cr_assert(slot.polling_ticks == 0 && slot_since_ns(&slot) == start_ns);
}

static void sleep_between_polls(int64_t asleep_ns, int64_t awake_ns)
{
    poll_once(0, false);
    for (int i = 0; i < 10; i++) {
        polling_note_sleep(now_ns, now_ns + asleep_ns);
        poll_once(asleep_ns + awake_ns, i == 9);
    }
}

Test(polling, sleeps_between_polls_are_a_wait_from_the_first_unless_there_is_work_too)
{
    sleep_between_polls(3 * MS, 100 * US);
    cr_assert_float_eq((double)slot.polling_ticks, 31 * MS, 20 * US);
    sleep_between_polls(3 * MS, MS);
    work_then_wait(29 * MS, 0, sites);
    cr_assert_float_eq((double)slot.polling_ticks, 31 * MS, 20 * US);
    cr_assert_float_eq(share_of(STATE_WAITING), 0.31, 0.01);
}

static bool waits_through_gap(int64_t away_ns, long *counter)
{
    poll_for(MS, 0);
    uint64_t before = slot.polling_ticks;
    off_cpu_ns += away_ns;
    ++*counter;
    poll_once(4 * MS, false);
    return slot.polling_ticks >= before + 4 * MS;
}

Test(polling, a_gap_stays_in_the_wait_only_if_the_scheduler_took_the_cpu_for_all_of_it)
{
    cr_assert(waits_through_gap(4 * MS, &switches.ru_nivcsw));
    cr_assert_not(waits_through_gap(2 * MS, &switches.ru_nivcsw));
    cr_assert_not(waits_through_gap(4 * MS, &switches.ru_nvcsw));
}
