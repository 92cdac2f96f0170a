// SPDX-License-Identifier: GPL-2.0-or-later
// Runs a process for each request, a few at a time, and fairly among those who ask.
#pragma once

#include "reporter/serve/serve.h"

typedef struct task {
    char *viewer; // "" for anyone
    struct route route;
    void (*finish)(void *context);
    void *context;

    // Once it has finished, one of these two is set.
    int output; // a file's descriptor, which the task owns; or -1
    enum error_code failure;
    char *messages; // may be NULL

    // For workers.c.
    int errors;
    GPid pid;
    gint64 started_us;
    bool is_admitted;
} Task;

struct workers *workers_new(const struct config *config);

// Queues a task, unless its viewer is over a limit.
bool workers_admit(struct workers *workers, struct task *task, GError **error);

// Ends it early, which finishes it.
void workers_cancel(struct workers *workers, struct task *task);

// Frees what a task holds, once it has finished or was never admitted.
void workers_release(struct workers *workers, struct task *task);

// Call it every second.
void workers_tick(struct workers *workers);
