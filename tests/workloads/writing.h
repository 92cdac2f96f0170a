// SPDX-License-Identifier: GPL-2.0-or-later
// Plants time blocked on a file, in the working directory, and measures it.
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct writing {
    double blocked_seconds;
    double bytes;
};

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// The time for which this thread has neither had a CPU nor waited for one, plus a constant.
static inline double seconds_off_cpu(void)
{
    char text[64] = "";
    char *queued = NULL;
    FILE *file = fopen("/proc/thread-self/schedstat", "re");
    if (!file || !fgets(text, sizeof text, file) || fclose(file) != 0)
        abort();
    strtod(text, &queued);
    return seconds_on(CLOCK_MONOTONIC) - seconds_on(CLOCK_THREAD_CPUTIME_ID) -
           strtod(queued, NULL) / 1e9;
}

static inline struct writing write_for(double seconds)
{
    static char block[256 * 1024];
    struct writing writing = {-seconds_off_cpu(), 0};
    double end = seconds_on(CLOCK_MONOTONIC) + seconds;
    char name[32];
    snprintf(name, sizeof name, "written.%d", getpid());
    int fd = seconds > 0 ? open(name, O_CREAT | O_WRONLY | O_SYNC, 0600) : -1;
    unlink(name);
    while (fd >= 0 && seconds_on(CLOCK_MONOTONIC) < end)
        writing.bytes += (double)pwrite(fd, block, sizeof block, 0);
    if (fd >= 0)
        close(fd);
    writing.blocked_seconds += seconds_off_cpu();
    return writing;
}
