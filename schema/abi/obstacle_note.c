// SPDX-License-Identifier: GPL-2.0-or-later
// Apart from the sentences, which the shim has no use for.
#include <sys/resource.h>

#include "schema/abi/board_file.h"
#include "schema/abi/kernel.h"
#include "schema/abi/obstacle.h"

static void note_on(int board, enum obstacle obstacle, const char *name)
{
    char padded[OBSTACLE_NAME_BYTES] = "?";
    memmove(padded, name, strnlen(name, sizeof padded - 1));

    // A write past the limit on file size would raise SIGXFSZ.
    struct rlimit limit;
    uint64_t magic = 0;
    if (kernel_read_at(board, &magic, sizeof magic, 0) == sizeof magic && magic == BOARD_MAGIC &&
        getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
        limit.rlim_cur >= OBSTACLES_OFFSET + sizeof(struct obstacles))
        syscall(SYS_pwrite64, board, padded, sizeof padded,
                OBSTACLES_OFFSET + (off_t)obstacle * OBSTACLE_NAME_BYTES);
}

bool obstacle_note_at(const char *board_path, enum obstacle obstacle, const char *name)
{
    int saved_errno = errno;
    int board = kernel_open(AT_FDCWD, board_path, O_RDWR | O_NOFOLLOW);
    if (board >= 0) {
        note_on(board, obstacle, name);
        kernel_close(board);
    }
    errno = saved_errno;
    return board >= 0;
}

void obstacle_note(char *const *environment, enum obstacle obstacle, const char *name)
{
    for (const char *entry = NULL; (entry = board_variable_before(environment, entry));)
        if (obstacle_note_at(strchr(entry, '=') + 1, obstacle, name))
            break;
}

void obstacle_note_here(enum obstacle obstacle, const char *name)
{
    obstacle_note(environ, obstacle, name ? name : program_invocation_short_name);
}
