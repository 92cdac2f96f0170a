// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/user_copy.h"

#include <errno.h>
#include <grp.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "schema/abi/clock.h"
#include "schema/base/file.h"
#include "schema/record/own_copy.h"

#define ORDER_PATH "/proc/self/fd/3"

// Of srun's wait, this much is left for the writing.
#define WRITING_NS (NS_PER_SECOND / 2)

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

// A step that an srun waits for, or whose folder its user named, is copied even with nothing to
// show.
static bool is_wanted(const struct ticket *ticket, const struct part *part)
{
    return ticket->copy.name[0] &&
           (own_copy_is_worthwhile(part) || (ticket->step_id >= 0 && ticket->copy.folder[0]));
}

bool user_copy_start(const struct ticket *ticket, const struct part *part, int board,
                     GError **error)
{
    if (board < 0 || !is_wanted(ticket, part))
        return true;

    // A new program, so that it holds no password. GLib lets init adopt it.
    int order = memfd_create("order", MFD_CLOEXEC);
    bool started =
        (order >= 0 || FAIL(error, "%s", g_strerror(errno))) &&
        write_order(order, ticket, part, error) &&
        g_spawn_async_with_pipes_and_fds(
            "/", (const char *[]){"/proc/self/exe", USER_COPY_PROGRAM, NULL}, NULL,
            G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, -1, -1, -1,
            (int[]){order, board}, (int[]){ORDER_FD, BOARD_FD}, 2, NULL, NULL, NULL, NULL, error);
    if (order >= 0)
        close(order);
    if (!started)
        g_prefix_error(error, "no copy of job %u for its user: ", ticket->job_id);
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

static bool is_late(const struct ticket *ticket)
{
    int64_t since_ns = clock_ns(CLOCK_MONOTONIC) + ticket->clock_offset_ns - ticket->closed_ns;
    return ticket->copy.awaited_seconds > 0 &&
           since_ns > ticket->copy.awaited_seconds * NS_PER_SECOND - WRITING_NS;
}

// The order's own folder, if what existed of it is still there, is the same here as it was for the
// job, and may be written now. Else NULL.
static const char *own_folder(const struct ticket *ticket)
{
    const struct copy_order *order = &ticket->copy;
    g_autofree char *existing = g_strndup(order->folder, order->existing_bytes);
    bool same = folder_is_same(folder_identify(existing), order->existing);
    return same && order->folder[0] == '/' && !is_late(ticket) ? order->folder : NULL;
}

// An srun on another host cannot see copies that are on this node's own disk.
static bool prefers_own_folder(const struct copy_order *order, const char *copies)
{
    if (order->awaited_seconds == 0 || !copies || g_mkdir_with_parents(copies, 0700) != 0)
        return true;
    uint64_t device = folder_identify(copies).device;
    return device != 0 && device != order->existing.device;
}

static bool write_copy(const struct ticket *ticket, const struct part *part, GError **error)
{
    const struct copy_order *order = &ticket->copy;
    if (is_late(ticket) && !own_copy_is_worthwhile(part))
        return true;
    g_autoptr(GError) fault = NULL;
    g_autofree char *name =
        g_strdup_printf("%s.%u.%" G_GINT64_FORMAT, part->node, part->job_id, part->opened_ns);
    g_autofree char *copies = own_copies_folder(order->copies, &fault);
    g_autofree char *kept = copies ? g_build_filename(copies, order->name, NULL) : NULL;
    bool own_first = prefers_own_folder(order, copies);
    g_autofree char *tried = NULL;
    for (int turn = 0; turn < 2; turn++) {
        const char *folder = (turn == 0) == own_first ? own_folder(ticket) : kept;
        if (!folder)
            continue;
        g_clear_error(&fault);
        if (own_copy_write(folder, name, part, BOARD_FD, &fault))
            return true;
        if (!tried && g_file_test(folder, G_FILE_TEST_IS_DIR))
            tried = g_strdup(folder);
    }
    if (tried && file_errno(fault))
        own_copy_note(tried, name, file_errno(fault), NO_PART_SUFFIX);
    return FAIL_WITH(error, &fault);
}

static bool run_order(struct ticket *ticket, GError **error)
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
    return part && write_copy(ticket, part, error);
}

int user_copy_main(void)
{
    struct ticket ticket = {0};
    g_autoptr(GError) error = NULL;
    if (run_order(&ticket, &error))
        return EXIT_SUCCESS;
    g_autofree char *message = g_strescape(error->message, NULL);
    g_printerr("workviz-node: no copy of job %u for its user: %s\n", ticket.job_id, message);
    return EXIT_FAILURE;
}
