// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/user_process.h"

#include <errno.h>
#include <grp.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "schema/base/file.h"

#define ORDER_PATH "/proc/self/fd/3"

enum { ORDER_FD = 3, MOST_SECONDS = 120 };

// An order is a ticket, then a part.
static bool write_order(int order, const struct ticket *ticket, const struct part *part,
                        GError **error)
{
    g_autoptr(GBytes) bytes = part_encode(part, error);
    if (!bytes)
        return false;
    size_t size = g_bytes_get_size(bytes);
    return (write(order, ticket, sizeof *ticket) == sizeof *ticket &&
            write(order, g_bytes_get_data(bytes, NULL), size) == (ssize_t)size) ||
           FAIL(error, "%s", g_strerror(errno));
}

// GLib lets init adopt it.
bool user_process_start(const char *name, const struct ticket *ticket, const struct part *part,
                        int fd, GError **error)
{
    int order = memfd_create("order", MFD_CLOEXEC);
    bool started = (order >= 0 || FAIL(error, "%s", g_strerror(errno))) &&
                   write_order(order, ticket, part, error) &&
                   g_spawn_async_with_pipes_and_fds(
                       "/", (const char *[]){"/proc/self/exe", name, NULL}, NULL,
                       G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, -1, -1,
                       -1, (int[]){order, fd}, (int[]){ORDER_FD, USER_PROCESS_FD}, 2, NULL, NULL,
                       NULL, NULL, error);
    if (order >= 0)
        close(order);
    return started;
}

// SIGKILL, as the user could stop the process against any other signal.
static bool limit_time(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    return timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
           timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = MOST_SECONDS}, NULL) ==
               0;
}

static bool become_user(const struct ticket *ticket)
{
    if (geteuid() != 0) { // a sandbox of an ordinary user
        errno = EPERM;
        return geteuid() == ticket->uid;
    }
    return setgroups(MIN(ticket->group_count, TICKET_MOST_GROUPS), ticket->groups) == 0 &&
           setresgid(ticket->gid, ticket->gid, ticket->gid) == 0 &&
           setresuid(ticket->uid, ticket->uid, ticket->uid) == 0;
}

struct part *user_process_begin(struct ticket *ticket, GError **error)
{
    size_t size = 0;
    g_autofree char *order = file_read(ORDER_PATH, sizeof *ticket + PART_MOST_BYTES, &size, error);
    if (!order)
        return NULL;
    if (size < sizeof *ticket) {
        error_set(error, "its order is cut short");
        return NULL;
    }
    *ticket = *(const struct ticket *)order;
    if (limit_time() && become_user(ticket))
        return part_decode(order + sizeof *ticket, size - sizeof *ticket, error);
    error_set(error, "cannot become user %u: %s", ticket->uid, g_strerror(errno));
    return NULL;
}
