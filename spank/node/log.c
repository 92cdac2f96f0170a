// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/log.h"

void log_once(char **last, GError *error)
{
    if (error && g_strcmp0(*last, error->message) != 0)
        g_printerr("workviz-node: %s\n", error->message);
    g_free(*last);
    *last = error ? g_strdup(error->message) : NULL;
    g_clear_error(&error);
}
