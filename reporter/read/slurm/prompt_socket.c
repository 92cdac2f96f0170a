// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/prompt_socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { MOST_DESCRIPTORS = 256, TICK_MICROSECONDS = 300 };

struct prompter {
    int socket;
    atomic_bool stopping;
    GThread *thread;
};

static bool switch_on(int socket, int option)
{
    return setsockopt(socket, IPPROTO_TCP, option, &(int){1}, sizeof(int)) == 0;
}

int prompt_socket_find(unsigned port)
{
    int found = -1;
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
        struct sockaddr_in6 peer = {0}; // its family and port lie where IPv4's do
        if (getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0 ||
            (peer.sin6_family != AF_INET && peer.sin6_family != AF_INET6) ||
            ntohs(peer.sin6_port) != port)
            continue;
        // One that is prompt already is likely an earlier connection's.
        int prompt = 0;
        getsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &prompt, &(socklen_t){sizeof prompt});
        found = fd;
        if (!prompt)
            break;
    }
    return found >= 0 && switch_on(found, TCP_NODELAY) ? found : -1;
}

static void *acknowledge(void *data)
{
    const struct prompter *prompter = data;
    while (!prompter->stopping && switch_on(prompter->socket, TCP_QUICKACK))
        g_usleep(TICK_MICROSECONDS);
    return NULL;
}

struct prompter *prompter_start(int socket)
{
    if (socket < 0)
        return NULL;
    struct prompter *prompter = g_new0(struct prompter, 1);
    prompter->socket = socket;
    prompter->thread = g_thread_new("prompter", acknowledge, prompter);
    return prompter;
}

void prompter_stop(struct prompter *prompter)
{
    prompter->stopping = true;
    g_thread_join(prompter->thread);
    g_free(prompter);
}
