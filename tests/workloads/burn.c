// SPDX-License-Identifier: GPL-2.0-or-later
// burn CPU-SECONDS SECONDS [MIB [WRITING-SECONDS]]: touches that much memory, uses that much CPU
// time, writes synchronously for so long, and sleeps until SECONDS have passed. Prints its CPU
// time, its time blocked in writing, and the bytes written. It needs no MPI.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "writing.h"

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
    struct writing writing = write_for(argc > 4 ? strtod(argv[4], NULL) : 0);
    while (seconds_on(CLOCK_MONOTONIC) < end)
        usleep(10000);
    printf("%f %f %.0f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID), writing.blocked_seconds,
           writing.bytes);
    free((void *)memory);
    return 0;
}
