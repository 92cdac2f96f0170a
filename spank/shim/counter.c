// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/counter.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// A reading that takes longer was interrupted.
enum { PROMPT_READING_TICKS = 2000 };

bool counter_trusted;

static int64_t offset_ns;
static struct reading first;

// The kernel keeps time by the counter only while it finds it steady and the same on all cores.
static bool kernel_uses_counter(void)
{
    char source[32] = "";
    int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, source, sizeof source - 1);
    close(fd);
    return length > 0 &&
           (strcmp(source, "tsc\n") == 0 || strcmp(source, "arch_sys_counter\n") == 0);
}

void counter_start(void)
{
    static pid_t started_in;
    if (started_in == getpid())
        return;
    started_in = getpid();
    counter_trusted = kernel_uses_counter();
    first = counter_read();
}

struct reading counter_set_offset(int64_t clock_offset_ns)
{
    counter_start();
    first.ns += clock_offset_ns - offset_ns;
    offset_ns = clock_offset_ns;
    return first;
}

int64_t counter_now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC) + offset_ns;
}

struct reading counter_read(void)
{
    struct reading now;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = counter_ticks();
        now.ns = counter_now_ns();
        now.ticks = counter_ticks();
        if (now.ticks - before < PROMPT_READING_TICKS)
            break;
    }
    return now;
}

double counter_ns_per_tick(struct reading now)
{
    if (now.ticks <= first.ticks || now.ns <= first.ns)
        return 1;
    return (double)(now.ns - first.ns) / (double)(now.ticks - first.ticks);
}
