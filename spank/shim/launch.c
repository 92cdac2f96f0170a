// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/launch.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "schema/abi/instant.h"

static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; text && *text; text++)
        hash = scramble(hash + (unsigned char)*text);
    return hash;
}

// Hydra names no launch in the environment, but its proxy, at the other end of PMI_FD, has the
// address of the launch's mpiexec on its command line.
static uint64_t hydra_launch(void)
{
    static const char option[] = "--control-port";
    int socket = 0;
    for (const char *digit = getenv("PMI_FD");
         digit && *digit >= '0' && *digit <= '9' && socket < 1 << 24; digit++)
        socket = socket * 10 + *digit - '0';
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (socket == 0 || getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return 0;

    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/cmdline", peer.pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    if (length <= 0)
        return 0;
    text[length] = '\0';
    const char *found = memmem(text, (size_t)length, option, sizeof option);
    return found ? hash_text(found + sizeof option) : 0;
}

uint64_t launch_identify(void)
{
    // Hydra first, as the other two may be inherited from the step that it runs in.
    uint64_t launch = hydra_launch();
    if (!launch)
        launch = hash_text(getenv("PMIX_NAMESPACE"));
    return launch ? launch : hash_text(getenv("PMI_JOBID"));
}
