// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/user_copy.h"

#include <errno.h>
#include <grp.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "schema/file.h"
#include "schema/own_copy.h"

#define ORDER_PATH "/proc/self/fd/3"

enum { ORDER_FD = 3, BOARD_FD = 4, MOST_SECONDS = 120 };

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

static void log_fault(const struct ticket *ticket, const GError *error)
{
    g_autofree char *message = g_strescape(error->message, NULL);
    g_printerr("workviz-node: no copy of job %u for its user: %s\n", ticket->job_id, message);
}

void user_copy_start(const struct ticket *ticket, const struct part *part, int board)
{
    if (!ticket->output[0] || board < 0 || (ticket->step_id < 0 && part->pieces->len == 0))
        return;

    // A new program, so that it holds no password. GLib lets init adopt it.
    g_autoptr(GError) error = NULL;
    int order = memfd_create("order", MFD_CLOEXEC);
    if (!write_order(order, ticket, part, &error) ||
        !g_spawn_async_with_pipes_and_fds(
            "/", (const char *[]){"/proc/self/exe", USER_COPY_PROGRAM, NULL}, NULL,
            G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, -1, -1, -1,
            (int[]){order, board}, (int[]){ORDER_FD, BOARD_FD}, 2, NULL, NULL, NULL, NULL, &error))
        log_fault(ticket, error);
    close(order);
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

static bool carry_out(struct ticket *ticket, GError **error)
{
    size_t size = 0;
    g_autofree char *order = file_read(ORDER_PATH, sizeof *ticket + PART_MOST_BYTES, &size, error);
    if (!order)
        return false;
    if (size < sizeof *ticket)
        return FAIL(error, "its order is cut short");
    *ticket = *(const struct ticket *)order;
    if (!limit_time() || !become_user(ticket))
        return FAIL(error, "cannot become user %u: %s", ticket->uid, g_strerror(errno));

    g_autoptr(Part) part = part_decode(order + sizeof *ticket, size - sizeof *ticket, error);
    if (!part)
        return false;
    g_autofree char *folder = g_strndup(ticket->output, sizeof ticket->output);
    g_autofree char *name =
        g_strdup_printf("%s.%u.%" G_GINT64_FORMAT, part->node, part->job_id, part->opened_ns);
    return own_copy_write(folder, name, part, BOARD_FD, error);
}

int user_copy_main(void)
{
    struct ticket ticket = {0};
    g_autoptr(GError) error = NULL;
    if (carry_out(&ticket, &error))
        return EXIT_SUCCESS;
    log_fault(&ticket, error);
    return EXIT_FAILURE;
}
