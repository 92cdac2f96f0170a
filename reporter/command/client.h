// SPDX-License-Identifier: GPL-2.0-or-later
// Asks the site's server, with a credential from MUNGE.
#pragma once

#include "schema/base/config.h"

enum { HTTP_OK = 200, HTTP_BAD_REQUEST = 400 };

typedef struct reply {
    long status;
    GString *body;
    char *messages; // for standard error, a line each
} Reply;

void reply_clear(struct reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reply, reply_clear)

// NULL if the site has no server.
const char *client_url(const struct config *config);

// Fails unless the server has judged the question itself; as ERROR_UNSUPPORTED if this host has no
// MUNGE. `reply` starts as zeros.
bool client_ask(const struct config *config, const char *address, struct reply *reply,
                GError **error);
