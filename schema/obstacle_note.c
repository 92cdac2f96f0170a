// SPDX-License-Identifier: GPL-2.0-or-later
// Apart from the sentences, which the shim has no use for.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "schema/board_file.h"
#include "schema/obstacle.h"

void obstacle_note(int board, enum obstacle obstacle, const char *name)
{
    char padded[OBSTACLE_NAME_BYTES] = "?";
    for (size_t i = 0; name[i] && i < sizeof padded - 1; i++)
        padded[i] = name[i];

    // A write past the limit on file size would raise SIGXFSZ.
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
        limit.rlim_cur >= OBSTACLES_OFFSET + sizeof(struct obstacles))
        (void)!pwrite(board, padded, sizeof padded,
                      OBSTACLES_OFFSET + (off_t)obstacle * OBSTACLE_NAME_BYTES);
}

void obstacle_note_here(enum obstacle obstacle, const char *name)
{
    int saved_errno = errno;
    for (const char *entry = NULL; (entry = board_variable_before(environ, entry));) {
        int fd =
            open(strchr(entry, '=') + 1, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
        if (fd < 0)
            continue;
        uint64_t magic = 0;
        if (pread(fd, &magic, sizeof magic, 0) == sizeof magic && magic == BOARD_MAGIC)
            obstacle_note(fd, obstacle, name ? name : program_invocation_short_name);
        close(fd);
        break;
    }
    errno = saved_errno;
}
