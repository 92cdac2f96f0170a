// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/polling.h"

#include <sys/resource.h>

#include "schema/abi/clock.h"

enum {
    CLOSE_NS = 10 * 1000,
    // Testing a few requests in a row must not break a stretch of work.
    SETTLED_NS = 50 * 1000,
};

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
    bool close = (double)(now_ticks - empty_poll_ticks) * ns_per_tick < CLOSE_NS;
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
    return POLL_STARTS_WAIT;
}
