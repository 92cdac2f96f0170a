// SPDX-License-Identifier: GPL-2.0-or-later
// The parts of `workviz serve`. One thread takes requests, and each answer is worked out by a
// process of its own, so that neither libslurm nor the database can stop the others.
#pragma once

#include <microhttpd.h>

#include "schema/base/config.h"

// Serves until it is killed.
bool http_serve(const struct config *config, GError **error);

// Who asks, as VIEWER_VARIABLE has it, for the caller to free. `address` is as in "job?id=1".
char *identity_of(const struct config *config, struct MHD_Connection *connection,
                  const char *address, GError **error);

// What an address asks for.
typedef struct route {
    GPtrArray *arguments; // of workviz, from its name to a NULL
    GPtrArray *settings;  // NAME=VALUE
    const char *type;     // of the answer
    const char *name;     // of the view
    const char *ending;   // of a file to download, or NULL
    bool is_page;
} Route;

bool route_is_open(const char *address); // to anyone
bool route_find(struct route *route, const char *address, GError **error);
void route_clear(struct route *route);

// Each of these is run in such a process, and returns its exit status.
int page_of_jobs(int argc, char **argv);
int page_of_job(int argc, char **argv);
int page_of_report(int argc, char **argv);
int metrics_write(int argc, char **argv);

// For a request that failed. The caller frees it.
char *page_of_failure(unsigned status, const char *message);
