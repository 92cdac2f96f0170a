// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/drops.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

struct drops drops_read(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, DROPS_FILE, NULL);
    struct stat status;
    return stat(path, &status) == 0 ? (struct drops){status.st_size, status.st_mtime}
                                    : (struct drops){0};
}

void drops_add(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, DROPS_FILE, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0)
        return;
    G_GNUC_UNUSED ssize_t written = write(fd, ".", 1);
    close(fd);
}
