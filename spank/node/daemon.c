// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/daemon.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "schema/abi/drops.h"
#include "schema/abi/ticket.h"
#include "spank/node/collector.h"
#include "spank/node/log.h"
#include "spank/node/shipper.h"
#include "spank/node/sweep.h"

enum { SWEEP_SECONDS = 60, RETRY_MS = 100 };

// A pass also looks, so a look that is due this soon before one is left to it.
enum { NEAR_PASS_US = 20 * 1000 };

// Drains the events, and says whether any could mean that a step began or ended.
static bool tickets_changed(int watcher)
{
    _Alignas(struct inotify_event) char events[16 * 1024];
    bool changed = false;
    ssize_t size = read(watcher, events, sizeof events);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + at);
        changed |= event->len == 0 || g_str_has_suffix(event->name, TICKET_SUFFIX);
        at += (ssize_t)(sizeof *event + event->len);
    }
    return changed;
}

// Sleeps until a ticket changes or the next pass is due. False once a signal says to stop.
static bool sleep_until_due(int signals, int watcher, struct collector *collector)
{
    double seconds = collector_due_seconds(collector);
    gint64 due_us = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    for (gint64 left_us; (left_us = due_us - g_get_monotonic_time()) > 0;) {
        struct pollfd sources[] = {{signals, POLLIN, 0}, {watcher, POLLIN, 0}};
        double look_us = collector_look_seconds(collector) * G_USEC_PER_SEC;
        bool looking = look_us < (double)(left_us - NEAR_PASS_US);
        int wait_ms = (int)((looking ? (gint64)look_us : left_us) / 1000 + 1);
        int ready = poll(sources, G_N_ELEMENTS(sources), wait_ms);
        if (ready < 0) // as when the limit on descriptors is below their number
            g_usleep((gulong)MIN(wait_ms, RETRY_MS) * 1000);
        if (ready == 0 && looking)
            collector_look(collector);
        if (sources[0].revents)
            return false;
        if (sources[1].revents && tickets_changed(watcher))
            break;
    }
    return true;
}

static void serve(const struct config *config, int signals, int watcher)
{
    struct spool *spool = spool_open(config);
    struct collector *collector = collector_new(config, spool, true);
    struct shipper *shipper = shipper_start(config, spool);
    char *last_fault = NULL;
    gint64 sweep_due_us = 0;
    int64_t refusals = 0;
    do {
        if (g_get_monotonic_time() >= sweep_due_us) {
            sweep_node(config);
            sweep_due_us = g_get_monotonic_time() + SWEEP_SECONDS * G_TIME_SPAN_SECOND;
        }
        // Each time, in case the directory has been replaced.
        inotify_add_watch(watcher, config->node.run_dir, IN_MOVED_TO | IN_CLOSE_WRITE);
        GError *error = NULL;
        unsigned spooled = 0;
        collector_pass(collector, &spooled, &error);
        log_once(&last_fault, error);
        int64_t refusals_before = refusals;
        refusals = drops_read(config->node.run_dir).count;
        if (spooled > 0 || refusals != refusals_before)
            shipper_wake(shipper);
    } while (sleep_until_due(signals, watcher, collector));

    g_free(last_fault);
    shipper_stop(shipper);
    collector_free(collector);
    spool_close(spool);
}

bool daemon_run(const struct config *config, GError **error)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);

    int signals = signalfd(-1, &stops, SFD_CLOEXEC);
    if (signals < 0)
        return FAIL(error, "cannot wait for signals: %s", g_strerror(errno));
    int watcher = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (watcher < 0) {
        error_set(error, "cannot watch %s: %s", config->node.run_dir, g_strerror(errno));
    } else {
        serve(config, signals, watcher);
        close(watcher);
    }
    close(signals);
    return watcher >= 0;
}
