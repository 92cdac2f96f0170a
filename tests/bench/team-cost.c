// SPDX-License-Identifier: GPL-2.0-or-later
// An empty parallel region and a barrier, of two threads. Under libgomp they are made through the
// shim and past it, in turn.
#include <dlfcn.h>

#include "pace.h"

static void (*direct_parallel)(void (*)(void *), void *, unsigned, unsigned);
static void (*direct_barrier)(void);

static void nothing(void *unused)
{
    __asm__ volatile("" : : "r"(unused));
}

static void region(int count)
{
    for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
        nothing(NULL);
    }
}

static void barrier(int count)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < count; i++) {
#pragma omp barrier
    }
}

static void plain_region(int count)
{
    for (int i = 0; i < count; i++)
        direct_parallel(nothing, NULL, 2, 0);
}

static void meet(void *count)
{
    for (int i = 0, end = *(const int *)count; i < end; i++)
        direct_barrier();
}

static void plain_barrier(int count)
{
    direct_parallel(meet, &count, 2, 0);
}

int main(void)
{
    const struct loop loops[] = {
        {"reads", two_reads}, {"plain_region", plain_region},   {"region", region},
        {"barrier", barrier}, {"plain_barrier", plain_barrier},
    };
    direct_parallel = dlsym(RTLD_DEFAULT, "GOMP_parallel");
    direct_barrier = dlsym(RTLD_DEFAULT, "GOMP_barrier");
    pace(loops, sizeof loops / sizeof *loops, 500);
    return 0;
}
