// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/log.h"

#include <fcntl.h>
#include <unistd.h>

#include "schema/abi/drops.h"
#include "schema/base/file.h"

static int fault_fd = -1;

void log_open(const char *run_dir)
{
    g_autofree char *path = g_build_filename(run_dir, FAULT_FILE, NULL);
    fault_fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

// Of a fixed width, so that one write replaces it.
static void keep_fault(const GError *error)
{
    g_autofree char *line =
        g_strdup_printf("%-*.*s\n", FAULT_MOST_BYTES - 1, FAULT_MOST_BYTES - 1, error->message);
    (void)!pwrite(fault_fd, line, FAULT_MOST_BYTES, 0);
}

void log_once(char **last, GError *error)
{
    if (error && file_errno(error) && fault_fd >= 0)
        keep_fault(error);
    if (error && g_strcmp0(*last, error->message) != 0)
        g_printerr("workviz-node: %s\n", error->message);
    g_free(*last);
    *last = error ? g_strdup(error->message) : NULL;
    g_clear_error(&error);
}
