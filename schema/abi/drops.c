// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/drops.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool name_file(char path[PATH_MAX], const char *folder)
{
    return snprintf(path, PATH_MAX, "%s/" DROPS_FILE, folder) < PATH_MAX;
}

struct drops drops_read(const char *folder)
{
    char path[PATH_MAX];
    struct stat status;
    return name_file(path, folder) && stat(path, &status) == 0
               ? (struct drops){status.st_size, status.st_mtime}
               : (struct drops){0};
}

// By growing the file with a hole, which works on a full file system too.
void drops_add(const char *folder)
{
    char path[PATH_MAX];
    int fd = name_file(path, folder) ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)
                                     : -1;
    if (fd < 0)
        return;
    if (flock(fd, LOCK_EX) == 0)
        (void)!ftruncate(fd, lseek(fd, 0, SEEK_END) + 1);
    close(fd);
}
