// SPDX-License-Identifier: GPL-2.0-or-later
// Times several loops in turn, so that the machine's noise falls on them alike.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PACE_ROUNDS = 1001, PACE_MOST_LOOPS = 8 };

struct loop {
    const char *name;
    void (*run)(int count);
};

static inline uint64_t read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

static inline void two_reads(int count)
{
    static volatile uint64_t sum;
    for (int i = 0; i < count; i++) {
        uint64_t first = read_counter();
        sum = sum + (read_counter() - first);
    }
}

static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Prints NAME=NANOSECONDS for each loop: its median time for one turn.
static inline void pace(const struct loop *loops, int loop_count, int turns)
{
    static double times[PACE_MOST_LOOPS][PACE_ROUNDS];
    for (int round = 0; round < PACE_ROUNDS; round++) {
        for (int i = 0; i < loop_count; i++) {
            double start = now_ns();
            loops[i].run(turns);
            times[i][round] = (now_ns() - start) / turns;
        }
    }
    for (int i = 0; i < loop_count; i++) {
        qsort(times[i], PACE_ROUNDS, sizeof(double), ascending);
        printf("%s=%.2f\n", loops[i].name, times[i][PACE_ROUNDS / 2]);
    }
}
