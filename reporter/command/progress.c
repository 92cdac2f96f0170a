// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/progress.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30, QUIET_US = G_USEC_PER_SEC, REDRAW_US = G_USEC_PER_SEC / 10 };

static gint64 started_us;
static gint64 drawn_us;
static bool showing;

void progress_show(void *context, double done)
{
    (void)context;
    if (done >= 1) {
        progress_hide();
        return;
    }
    gint64 now_us = g_get_monotonic_time();
    if (started_us == 0)
        started_us = now_us;
    if (now_us - started_us < QUIET_US || now_us - drawn_us < REDRAW_US || !isatty(STDERR_FILENO))
        return;

    drawn_us = now_us;
    showing = true;
    fprintf(stderr, "\rReading, %3.0f s", (double)(now_us - started_us) / G_USEC_PER_SEC);
    if (isnan(done))
        return;
    done = MAX(done, 0);
    g_autofree char *bar = g_strnfill((gsize)(done * WIDTH), '#');
    fprintf(stderr, " [%-*s] %3.0f%%", WIDTH, bar, 100 * done);
}

void progress_hide(void)
{
    if (showing)
        fprintf(stderr, "\r%*s\r", 2 * WIDTH, "");
    showing = false;
}
