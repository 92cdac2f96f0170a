// SPDX-License-Identifier: GPL-2.0-or-later
// Sends letters through the site's sendmail, and knows who is not to get one.
#pragma once

#include <stdio.h>

#include "reporter/advise/letter.h"

typedef struct post {
    const struct config *config;
    GHashTable *opted_out; // names in lower case, as keys
    GHashTable *written;   // the time of each user's last letter
    FILE *log;             // of those; locked while letters may be sent
} Post;

// Only `to_send` does it write, or lock, anything. `post` starts as zeros.
bool post_open(struct post *post, const struct config *config, bool to_send, GError **error);

void post_clear(struct post *post);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Post, post_clear)

// Why someone gets no letter, for the caller to free; NULL if they get one.
char *post_withholds(const struct post *post, const struct person *person);

bool post_send(struct post *post, const char *user, const struct letter *letter, GError **error);
