// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps simulated counters rising in ordinary files, for machines that have no real ones.
// Usage: simulated-sensors (FILE UNITS_PER_SECOND WRAP SUFFIX)...
// A suffix that ends in @ gets a time stamp there, as on Cray's blades.
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WORDS_PER_COUNTER = 4, UPDATE_MICROSECONDS = 10000 };

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int update(int fd, char **counter)
{
    char text[128];
    const char *suffix = counter[3];
    double stamp = seconds_on(CLOCK_REALTIME);
    unsigned long long value =
        (unsigned long long)(seconds_on(CLOCK_MONOTONIC) * strtod(counter[1], NULL));
    value %= strtoull(counter[2], NULL, 10);
    // Of a fixed width, so that one write replaces the whole text.
    int size = strchr(suffix, '@') ? snprintf(text, sizeof text, "%015llu%.*s%.0f us\n", value,
                                              (int)strcspn(suffix, "@"), suffix, stamp * 1e6)
                                   : snprintf(text, sizeof text, "%015llu%s\n", value, suffix);
    return pwrite(fd, text, strlen(text), 0) == size ? 0 : -1;
}

int main(int argc, char **argv)
{
    // Hardware does not wait for a CPU. Where this is not allowed, a busy machine blurs the
    // figures.
    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1});
    for (;;) {
        for (int i = 1; i + WORDS_PER_COUNTER <= argc; i += WORDS_PER_COUNTER) {
            int fd = open(argv[i], O_WRONLY | O_CREAT, 0644);
            if (fd < 0 || update(fd, argv + i) != 0 || close(fd) != 0) {
                perror(argv[i]);
                return 1;
            }
        }
        usleep(UPDATE_MICROSECONDS);
    }
}
