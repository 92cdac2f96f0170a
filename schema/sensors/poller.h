// SPDX-License-Identifier: GPL-2.0-or-later
// Reads one device on a thread of its own, so that a slow one holds up nothing else.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct polled {
    void *device;
    // Appends to `readings`, and returns how long to wait until the next time. The first reading,
    // and each one that was asked for, is `poked`.
    int64_t (*read)(void *device, bool poked, GArray *readings);
    void (*close)(void *device);
    guint reading_size;
    GDestroyNotify clear_reading; // may be NULL
};

// Takes over the device. If no thread can be started, there will be no readings.
struct poller *poller_start(struct polled polled);

// A device that does not answer is left behind.
void poller_stop(struct poller *poller);

// Asks for a reading now.
void poller_poke(struct poller *poller);

// The readings since the last call, or NULL. `answered_ns` is when the last poked reading to have
// finished began, on the monotonic clock.
GArray *poller_take(struct poller *poller, int64_t *answered_ns);
