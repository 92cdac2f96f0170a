// SPDX-License-Identifier: GPL-2.0-or-later
// burn CPU-SECONDS SECONDS [MIB]: touches that much memory, uses that much CPU time, and sleeps
// until SECONDS have passed. Prints the CPU time that it used. It needs no MPI.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    double end = seconds_on(CLOCK_MONOTONIC) + strtod(argv[2], NULL);
    size_t bytes = argc > 3 ? strtoul(argv[3], NULL, 10) << 20 : 1;
    volatile char *memory = malloc(bytes);
    for (size_t at = 0; memory && at < bytes; at += 4096)
        memory[at] = 1;
    while (seconds_on(CLOCK_PROCESS_CPUTIME_ID) < strtod(argv[1], NULL)) {
    }
    while (seconds_on(CLOCK_MONOTONIC) < end)
        usleep(10000);
    printf("%f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID));
    free((void *)memory);
    return 0;
}
