// SPDX-License-Identifier: GPL-2.0-or-later
// A workload's own account of when its ranks worked, which a busy machine makes differ from the
// plan. It goes to the file $WORK_LOG, if that is set; tests/cluster/delays.bash reads it.
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static struct {
    int fd;
    int rank;
    int size;
    double since;
} work_log;

static inline double work_log_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// The rank was "starting", "working" or "paused" until `end`, and waited from then until now.
static inline void work_log_add(const char *state, double end)
{
    double now = work_log_now();
    if (work_log.size > 0 && work_log.fd >= 0)
        dprintf(work_log.fd, "%d %d %s %f %f\n", work_log.rank, work_log.size, state,
                work_log.since, end);
    work_log.since = now;
}

// To be called when MPI_Init has returned.
static inline void work_log_start(int rank, int size)
{
    double now = work_log_now();
    const char *path = getenv("WORK_LOG");
    work_log.fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
    work_log.rank = rank;
    work_log.size = size;
    work_log_add("starting", now);
    work_log.since = now;
}

__attribute__((constructor)) static void work_log_begin(void)
{
    work_log.since = work_log_now();
}

__attribute__((destructor)) static void work_log_end(void)
{
    work_log_add("working", work_log_now());
}

// Goes around each statement in which the rank waits.
#define WAITING(...)                         \
    do {                                     \
        double waits_from = work_log_now();  \
        __VA_ARGS__;                         \
        work_log_add("working", waits_from); \
    } while (0)
