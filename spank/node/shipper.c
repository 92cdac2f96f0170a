// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/shipper.h"

#include "spank/node/log.h"

struct shipper {
    const struct config *config;
    struct spool *spool;
    GThread *thread;
    GMutex mutex;
    GCond changed;
    bool due;
    bool stopping;
};

static void pause_for(struct shipper *shipper, double seconds)
{
    gint64 until = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    while (!shipper->stopping && g_cond_wait_until(&shipper->changed, &shipper->mutex, until))
        continue;
}

static void *ship_until_stopped(void *data)
{
    struct shipper *shipper = data;
    const struct config *config = shipper->config;
    char *last_fault = NULL;

    g_mutex_lock(&shipper->mutex);
    for (;;) {
        while (!shipper->due && !shipper->stopping)
            g_cond_wait(&shipper->changed, &shipper->mutex);
        // The nodes of a large step all finish at once.
        pause_for(shipper, g_random_double() * config->node.ship_jitter_seconds);
        if (shipper->stopping)
            break;

        shipper->due = false;
        g_mutex_unlock(&shipper->mutex);
        GError *error = NULL;
        bool shipped = spool_ship(shipper->spool, &error);
        log_once(&last_fault, error);
        g_mutex_lock(&shipper->mutex);
        if (!shipped) {
            shipper->due = true;
            pause_for(shipper, config->node.ship_retry_seconds);
        }
    }
    g_mutex_unlock(&shipper->mutex);
    g_free(last_fault);
    return NULL;
}

struct shipper *shipper_start(const struct config *config, struct spool *spool)
{
    struct shipper *shipper = g_new(struct shipper, 1);
    *shipper = (struct shipper){.config = config, .spool = spool, .due = true};
    g_mutex_init(&shipper->mutex);
    g_cond_init(&shipper->changed);
    shipper->thread = g_thread_new("shipper", ship_until_stopped, shipper);
    return shipper;
}

static void set_flag(struct shipper *shipper, bool *flag)
{
    g_mutex_lock(&shipper->mutex);
    *flag = true;
    g_cond_signal(&shipper->changed);
    g_mutex_unlock(&shipper->mutex);
}

void shipper_wake(struct shipper *shipper)
{
    set_flag(shipper, &shipper->due);
}

void shipper_stop(struct shipper *shipper)
{
    set_flag(shipper, &shipper->stopping);
    g_thread_join(shipper->thread);
    g_cond_clear(&shipper->changed);
    g_mutex_clear(&shipper->mutex);
    g_free(shipper);
}
