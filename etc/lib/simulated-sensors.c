// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps simulated energy counters rising in ordinary files, for machines that have no real ones.
// Usage: simulated-sensors (FILE UNITS_PER_SECOND WRAP SUFFIX)...
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { WORDS_PER_COUNTER = 4, UPDATE_MICROSECONDS = 10000 };

static int update(char **counter, double seconds)
{
    unsigned long long value = (unsigned long long)(seconds * strtod(counter[1], NULL));
    value %= strtoull(counter[2], NULL, 10);
    // Of a fixed width, so that one write replaces the whole text.
    int fd = open(counter[0], O_WRONLY | O_CREAT, 0644);
    if (fd < 0 || dprintf(fd, "%015llu%s\n", value, counter[3]) < 0) {
        perror(counter[0]);
        return -1;
    }
    return close(fd);
}

int main(int argc, char **argv)
{
    for (;;) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        for (int i = 1; i + WORDS_PER_COUNTER <= argc; i += WORDS_PER_COUNTER)
            if (update(argv + i, (double)now.tv_sec + (double)now.tv_nsec / 1e9) != 0)
                return 1;
        usleep(UPDATE_MICROSECONDS);
    }
}
