// SPDX-License-Identifier: GPL-2.0-or-later
// Starts /bin/true with no preload, an empty one and the shim. Usage: start-cost EMPTY SHIM
#include <spawn.h>
#include <sys/wait.h>

#include "pace.h"

static char *preloads[2];

static void start(char *preload, int count)
{
    char *environment[] = {"WORKVIZ_BOARD_1=/nonexistent", preload, NULL};
    for (int i = 0; i < count; i++) {
        pid_t pid = 0;
        if (posix_spawn(&pid, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environment) != 0)
            exit(1);
        waitpid(pid, NULL, 0);
    }
}

static void bare(int count)
{
    start(NULL, count);
}

static void with_empty(int count)
{
    start(preloads[0], count);
}

static void with_shim(int count)
{
    start(preloads[1], count);
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 2; i++)
        if (argc != 3 || asprintf(&preloads[i], "LD_PRELOAD=%s", argv[i + 1]) < 0)
            return 2;
    pace((struct loop[]){{"bare", bare}, {"empty", with_empty}, {"shim", with_shim}}, 3, 1);
    return 0;
}
