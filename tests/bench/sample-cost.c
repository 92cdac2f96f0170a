// SPDX-License-Identifier: GPL-2.0-or-later
// What one sample of the kernel's CPU clock costs a thread: the same loop with many, and with none.
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pace.h"

enum { PERIOD_NS = 100 * 1000, TURNS = 100 * 1000 };

static double time_loop(int event, unsigned long request)
{
    ioctl(event, request, 0);
    double start = now_ns();
    two_reads(TURNS);
    return now_ns() - start;
}

int main(void)
{
    static double costs[PACE_ROUNDS];
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_CPU_CLOCK,
                                         .sample_period = PERIOD_NS,
                                         .sample_type = PERF_SAMPLE_IP,
                                         .exclude_kernel = 1};
    int event = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    // Read-only, so that the kernel writes over old samples.
    if (mmap(NULL, 5 * (size_t)getpagesize(), PROT_READ, MAP_SHARED, event, 0) == MAP_FAILED)
        return EXIT_FAILURE;
    for (int i = 0; i < PACE_ROUNDS; i++) {
        double with = time_loop(event, PERF_EVENT_IOC_ENABLE);
        costs[i] = (with - time_loop(event, PERF_EVENT_IOC_DISABLE)) / (with / PERIOD_NS);
    }
    qsort(costs, PACE_ROUNDS, sizeof *costs, ascending);
    printf("sample=%.0f\n", costs[PACE_ROUNDS / 2]);
    return EXIT_SUCCESS;
}
