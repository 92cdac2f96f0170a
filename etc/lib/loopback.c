// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into the sandbox's Slurm, which has no setting that reliably keeps it off the machine's
// other addresses: a socket bound to all of them is bound to loopback instead.
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, __CONST_SOCKADDR_ARG given, socklen_t size) // NOLINT(*-declaration-parameter-name)
{
    const void *address = given.__sockaddr__;
    struct sockaddr_in local;
    if (size >= sizeof local && given.__sockaddr__->sa_family == AF_INET) {
        memcpy(&local, address, sizeof local);
        if (local.sin_addr.s_addr == htonl(INADDR_ANY))
            local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        address = &local;
        size = sizeof local;
    }
    return (int)syscall(SYS_bind, fd, address, size);
}
