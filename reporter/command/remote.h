// SPDX-License-Identifier: GPL-2.0-or-later
// Has the site's server run a command, for someone who lacks the database's password.
#pragma once

#include <stdio.h>

#include "reporter/query/selection.h"

struct remote_question {
    const char *config_path;           // may be NULL
    const char *address;               // the command, and any options, as address_add writes them
    const GOptionEntry *options;       // whose values are added; may be NULL
    const struct selection *selection; // likewise
    const char *format;                // the command's default
    FILE *out;
};

// If it is true, the answer is written and `*status` is the command's. If not, the command is to go
// on by itself: there is no server, or no need of it, or it cannot help.
bool remote_answers(struct remote_question question, int *status);
