// SPDX-License-Identifier: GPL-2.0-or-later
// The newest, or most wasteful, of the jobs that matched. Each task of an array, and each attempt,
// is one of them.
#pragma once

#include "reporter/model/job_report.h"

struct listed_job {
    struct job_report *report;
    const char *application;       // of its largest step; NULL if it is not known
    const struct finding *finding; // the one that was asked for, or else its first; or NULL
};

typedef struct job_list {
    guint limit;
    bool by_waste;
    size_t matched;
    GArray *jobs; // struct listed_job, in that order
} JobList;

static inline void job_list_clear(struct job_list *list)
{
    g_clear_pointer(&list->jobs, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobList, job_list_clear)
