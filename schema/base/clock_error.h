// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdint.h>
#include <sys/timex.h>

// How far the clock may be from the true time, from what adjtimex gave; 0 if no daemon says.
// chronyd and ntpd keep an estimate. linuxptp marks the clock as synchronised and leaves the
// estimate at the 16 s that the kernel starts with, and systemd-timesyncd sets it to 0.
static inline int64_t clock_estimated_error_ns(int state, const struct timex *clock)
{
    enum { UNKEPT_MICROSECONDS = 16 * 1000 * 1000 };
    return state >= 0 && state != TIME_ERROR && clock->esterror > 0 &&
                   clock->esterror < UNKEPT_MICROSECONDS
               ? clock->esterror * INT64_C(1000)
               : 0;
}
