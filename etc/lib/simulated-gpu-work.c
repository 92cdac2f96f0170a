// SPDX-License-Identifier: GPL-2.0-or-later
// simulated-gpu-work PERCENT SECONDS: keeps the first free one of the sandbox's simulated GPUs so
// busy, and sleeps.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *folder = getenv("SIMULATED_GPUS");
    for (int gpu = 0; argc == 3 && folder && gpu < 2; gpu++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/work%d", folder, gpu);
        int fd = open(path, O_WRONLY | O_CLOEXEC);
        if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0)
            continue;
        dprintf(fd, "%d %s\n", getpid(), argv[1]);
        usleep((useconds_t)(strtod(argv[2], NULL) * 1e6));
        return ftruncate(fd, 0) != 0;
    }
    fputs("usage: simulated-gpu-work PERCENT SECONDS, on the sandbox, while a GPU is free\n",
          stderr);
    return 2;
}
