// SPDX-License-Identifier: GPL-2.0-or-later
// The options of the list of jobs and of the report, which the server's pages take too.
#pragma once

#include "reporter/command/command.h"
#include "reporter/model/job_list.h"
#include "reporter/query/selection.h"
#include "reporter/usage/report.h"

enum { MOST_LISTED = 100000 };

typedef struct list_options {
    gboolean everyone;
    char *finding;
    char *sort;
    int limit;
} ListOptions;

#define LIST_DEFAULTS \
    {                 \
        .limit = 40   \
    }

#define LIST_OPTIONS(options, selection)                                                   \
    FLAG_OPTION("allusers", 'a', &(options).everyone, "Not only your own jobs"),           \
        TEXT_OPTION("application", 0, &(selection).given.application, "NAME",              \
                    "Only jobs that ran this application"),                                \
        TEXT_OPTION("finding", 0, &(options).finding, "KIND",                              \
                    "Only jobs with this kind of finding, such as idle_cpus"),             \
        TEXT_OPTION("sort", 0, &(options).sort, "ORDER", "start (the default), or waste"), \
    {                                                                                      \
        "limit", 'n', 0, G_OPTION_ARG_INT, &(options).limit, "List this many (40)", "N"    \
    }

void list_options_clear(struct list_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ListOptions, list_options_clear)

// Each of these says what is wrong, if anything, and is then false.

// Sets up the list and the selection.
bool list_options_accept(const struct list_options *options, struct selection *selection,
                         struct job_list *list);

// `by` may be NULL, and `level` INT_MIN.
bool report_options_accept(const char *by, int level, struct selection *selection,
                           struct report *report);
