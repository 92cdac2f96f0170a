// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/polling.h"

#include <sys/resource.h>

#include "spank/shim/measured.h"

enum {
    CLOSE_NS = 10 * 1000,
    // Testing a few requests in a row must not break a stretch of work.
    SETTLED_NS = 50 * 1000,
    // After a sleep the caches are cold, so the loop around it may take this part of the gap.
    SLEEPS_A_LOOP = 10,
};

// Since this thread's last poll.
static THREAD_LOCAL struct {
    uint64_t first_ticks;
    uint64_t ticks;
} slept;

void polling_note_sleep(uint64_t from_ticks, uint64_t to_ticks)
{
    slept.first_ticks = slept.ticks ? slept.first_ticks : from_ticks;
    slept.ticks += to_ticks - from_ticks;
}

static struct cpu_usage read_usage(uint64_t now_ticks)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (struct cpu_usage){now_ticks, clock_ns(CLOCK_THREAD_CPUTIME_ID), usage.ru_nvcsw,
                              usage.ru_nivcsw};
}

// Whether a long gap in a wait was only the scheduler taking the CPU away.
static bool was_preempted(struct polling *polling, uint64_t now_ticks, uint64_t empty_poll_ticks,
                          double ns_per_tick)
{
    struct cpu_usage before = polling->last_usage;
    polling->last_usage = read_usage(now_ticks);
    double gap_ns = (double)(now_ticks - empty_poll_ticks) * ns_per_tick;
    double off_cpu_ns = (double)(now_ticks - before.ticks) * ns_per_tick -
                        (double)(polling->last_usage.cpu_ns - before.cpu_ns);
    return polling->last_usage.preemptions > before.preemptions &&
           polling->last_usage.sleeps == before.sleeps && off_cpu_ns > 0.9 * gap_ns;
}

enum poll_verdict polling_judge(struct polling *polling, uint64_t now_ticks,
                                uint64_t empty_poll_ticks, double ns_per_tick)
{
    double asleep_ns =
        slept.first_ticks >= empty_poll_ticks ? (double)slept.ticks * ns_per_tick : 0;
    double awake_ns = (double)(now_ticks - empty_poll_ticks) * ns_per_tick - asleep_ns;
    bool close = awake_ns < CLOSE_NS + asleep_ns / SLEEPS_A_LOOP;
    slept.ticks = 0;
    if (!empty_poll_ticks ||
        !(close ||
          (polling->waiting && was_preempted(polling, now_ticks, empty_poll_ticks, ns_per_tick)))) {
        polling->first_ticks = now_ticks;
        polling->waiting = false;
        return POLL_WORKS;
    }
    if (polling->waiting)
        return POLL_EXTENDS_WAIT;
    if ((double)(now_ticks - polling->first_ticks) * ns_per_tick < SETTLED_NS)
        return POLL_WORKS;
    polling->waiting = true;
    polling->last_usage = read_usage(now_ticks);
    return asleep_ns > 0 ? POLL_STARTED_WAIT : POLL_STARTS_WAIT;
}
