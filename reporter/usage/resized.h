// SPDX-License-Identifier: GPL-2.0-or-later
// Joins the rows of resized jobs, which may lie far apart in a source.
#pragma once

#include "reporter/model/job.h"

typedef struct resized {
    GHashTable *held; // the last row so far of each, by its id
    void (*take)(void *context, struct job *job);
    void *context;
} Resized;

struct resized resized_new(void (*take)(void *context, struct job *job), void *context);
void resized_clear(struct resized *resized);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resized, resized_clear)

// Passes the job on with the rows before it, or keeps a copy if another row is to follow.
void resized_add(struct resized *resized, struct job *job);

// Passes on the jobs whose last rows never came.
void resized_flush(struct resized *resized);
