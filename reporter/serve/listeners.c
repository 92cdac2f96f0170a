// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/serve/listeners.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "schema/base/file.h"

static int listen_at(const struct sockaddr *address, socklen_t length, const char *name,
                     GError **error)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, address, length) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    file_fail(error, name, errno);
    close(fd);
    return -1;
}

static bool is_loopback(const struct sockaddr *address)
{
    return address->sa_family == AF_INET
               ? ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127
               : IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

int listener_on_port(const struct config *config, GError **error)
{
    g_autofree char *port = g_strdup_printf("%u", config->serve.port);
    g_autofree char *name = g_strdup_printf("%s port %s", config->serve.listen, port);
    struct addrinfo *found = NULL;
    int fault = getaddrinfo(config->serve.listen, port,
                            &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    int fd = -1;
    if (fault)
        error_set(error, "serve.listen: %s: %s", config->serve.listen, gai_strerror(fault));
    else if (!config->serve.tls_certificate && !is_loopback(found->ai_addr))
        error_set(error,
                  "%s is not on loopback, so it needs serve.tls_certificate and serve.tls_key",
                  config->serve.listen);
    else
        fd = listen_at(found->ai_addr, found->ai_addrlen, name, error);
    g_clear_pointer(&found, freeaddrinfo);
    return fd;
}

int listener_on_path(const char *path, GError **error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat status;
    if (g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path) {
        file_fail(error, path, ENAMETOOLONG);
        return -1;
    }
    if (lstat(path, &status) == 0 && S_ISSOCK(status.st_mode))
        unlink(path);
    mode_t mask = umask(0111);
    int fd = listen_at((struct sockaddr *)&address, sizeof address, path, error);
    umask(mask);
    return fd;
}
