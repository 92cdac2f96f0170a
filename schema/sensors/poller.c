// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/poller.h"

#include <pthread.h>
#include <signal.h>

#include "schema/abi/clock.h"

enum { STOP_PATIENCE_SECONDS = 1 };

struct poller {
    struct polled polled;
    pthread_t thread;
    bool started;

    GMutex lock; // for what follows
    GCond woken;
    bool poked;
    bool stopping;
    int64_t answered_ns;
    GArray *readings;
};

static void publish(struct poller *poller, GArray *readings)
{
    if (readings->len == 0)
        return;
    if (!poller->readings) {
        poller->readings = g_array_new(false, false, poller->polled.reading_size);
        g_array_set_clear_func(poller->readings, poller->polled.clear_reading);
    }
    g_array_append_vals(poller->readings, readings->data, readings->len);
    g_array_set_size(readings, 0);
}

static void *poll_device(void *data)
{
    struct poller *poller = data;
    g_autoptr(GArray) readings = g_array_new(false, false, poller->polled.reading_size);
    g_mutex_lock(&poller->lock);
    while (!poller->stopping) {
        bool poked = poller->poked;
        poller->poked = false;
        g_mutex_unlock(&poller->lock);
        int64_t begun_ns = clock_ns(CLOCK_MONOTONIC);
        int64_t wait_ns = poller->polled.read(poller->polled.device, poked, readings);

        g_mutex_lock(&poller->lock);
        publish(poller, readings);
        if (poked)
            poller->answered_ns = begun_ns;
        int64_t due_us = g_get_monotonic_time() + wait_ns / 1000;
        while (!poller->poked && !poller->stopping &&
               g_cond_wait_until(&poller->woken, &poller->lock, due_us)) {
        }
    }
    g_mutex_unlock(&poller->lock);
    poller->polled.close(poller->polled.device);
    return NULL;
}

struct poller *poller_start(struct polled polled)
{
    struct poller *poller = g_new(struct poller, 1);
    *poller = (struct poller){.polled = polled, .poked = true};
    g_mutex_init(&poller->lock);
    g_cond_init(&poller->woken);

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    poller->started = pthread_create(&poller->thread, NULL, poll_device, poller) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!poller->started) {
        polled.close(polled.device);
        poller->answered_ns = INT64_MAX;
    }
    return poller;
}

static void raise_flag(struct poller *poller, bool *flag)
{
    g_mutex_lock(&poller->lock);
    *flag = true;
    g_cond_signal(&poller->woken);
    g_mutex_unlock(&poller->lock);
}

void poller_stop(struct poller *poller)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += STOP_PATIENCE_SECONDS;
    raise_flag(poller, &poller->stopping);
    if (poller->started && pthread_timedjoin_np(poller->thread, NULL, &deadline) != 0)
        return;
    g_clear_pointer(&poller->readings, g_array_unref);
    g_mutex_clear(&poller->lock);
    g_cond_clear(&poller->woken);
    g_free(poller);
}

void poller_poke(struct poller *poller)
{
    raise_flag(poller, &poller->poked);
}

GArray *poller_take(struct poller *poller, int64_t *answered_ns)
{
    g_mutex_lock(&poller->lock);
    GArray *readings = g_steal_pointer(&poller->readings);
    *answered_ns = poller->answered_ns;
    g_mutex_unlock(&poller->lock);
    return readings;
}
