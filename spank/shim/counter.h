// SPDX-License-Identifier: GPL-2.0-or-later
// The cycle counter, and its relation to board time.
#pragma once

#include <stdbool.h>

#include "schema/abi/clock.h"

struct reading {
    uint64_t ticks;
    int64_t ns;
};

// False where the kernel does not trust the counter. A tick is then a nanosecond of the clock.
extern bool counter_trusted __attribute__((visibility("hidden")));

static inline uint64_t counter_ticks(void)
{
    if (__builtin_expect(!counter_trusted, 0))
        return (uint64_t)clock_ns(CLOCK_MONOTONIC);
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

// Takes the first reading, unless this process has one.
void counter_start(void);

// Sets how board time differs from the monotonic clock, and returns the first reading.
struct reading counter_set_offset(int64_t clock_offset_ns);

int64_t counter_now_ns(void);

// The counter and board time at one moment.
struct reading counter_read(void);

// The counter's rate between counter_start and a reading.
double counter_ns_per_tick(struct reading now);
