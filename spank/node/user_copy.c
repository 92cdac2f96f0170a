// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/user_copy.h"

#include "schema/abi/clock.h"
#include "schema/base/file.h"
#include "schema/record/own_copy.h"
#include "spank/node/user_process.h"

// Of srun's wait, this much is left for the writing.
#define WRITING_NS (NS_PER_SECOND / 2)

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
    if (board < 0 || !is_wanted(ticket, part) ||
        user_process_start(USER_COPY_PROGRAM, ticket, part, board, error))
        return true;
    g_prefix_error(error, "no copy of job %u for its user: ", ticket->job_id);
    return false;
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
        if (own_copy_write(folder, name, part, USER_PROCESS_FD, &fault))
            return true;
        if (!tried && g_file_test(folder, G_FILE_TEST_IS_DIR))
            tried = g_strdup(folder);
    }
    if (tried && file_errno(fault))
        own_copy_note(tried, name, file_errno(fault), NO_PART_SUFFIX);
    return FAIL_WITH(error, &fault);
}

int user_copy_main(void)
{
    struct ticket ticket = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(Part) part = user_process_begin(&ticket, &error);
    if (part && write_copy(&ticket, part, &error))
        return EXIT_SUCCESS;
    g_autofree char *message = g_strescape(error->message, NULL);
    g_printerr("workviz-node: no copy of job %u for its user: %s\n", ticket.job_id, message);
    return EXIT_FAILURE;
}
