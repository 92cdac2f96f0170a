// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <time.h>

#include "schema/abi/instant.h"

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

// What to add to the monotonic clock to get the wall clock. The tightest of a few readings is
// kept, in case the process loses its CPU during one.
static inline int64_t clock_offset_ns(void)
{
    int64_t offset = 0;
    int64_t tightest = INT64_MAX;
    for (int i = 0; i < 4; i++) {
        int64_t before = clock_ns(CLOCK_MONOTONIC);
        int64_t wall = clock_ns(CLOCK_REALTIME);
        int64_t width = clock_ns(CLOCK_MONOTONIC) - before;
        if (width < tightest) {
            tightest = width;
            offset = wall - before - width / 2;
        }
    }
    return offset;
}
