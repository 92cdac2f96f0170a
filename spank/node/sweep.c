// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/sweep.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/abi/board.h"
#include "schema/abi/closing.h"
#include "schema/abi/drops.h"
#include "schema/base/file.h"
#include "spank/node/closing_folder.h"
#include "spank/node/step.h"

enum {
    DRAFT_SECONDS = 60, // a draft is locked a moment after it is made
    ASIDE_SECONDS = 30 * 24 * 3600,
};

static bool is_older(const char *path, int seconds)
{
    struct stat status;
    return lstat(path, &status) == 0 && time(NULL) - status.st_mtime >= seconds;
}

static bool lacks(const char *board_path, const char *suffix)
{
    g_autofree char *path = g_strdup_printf(
        "%.*s%s", (int)(strlen(board_path) - strlen(BOARD_SUFFIX)), board_path, suffix);
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool is_stale_draft(const char *path)
{
    bool abandoned = false;
    if (is_older(path, DRAFT_SECONDS))
        ticket_read(path, &(struct ticket){0}, &abandoned, NULL);
    return abandoned;
}

static bool is_stale_ticket(const char *path)
{
    bool abandoned = false;
    g_autoptr(GError) fault = NULL;
    return !ticket_read(path, &(struct ticket){0}, &abandoned, &fault) && !file_errno(fault) &&
           abandoned;
}

// A draft is made before its board and becomes the ticket after it, hence this order. The board's
// own times are its user's to set.
static bool is_stale_board(const char *path)
{
    return lacks(path, TICKET_DRAFT_SUFFIX) && lacks(path, TICKET_SUFFIX);
}

static bool is_stale_aside(const char *path)
{
    return is_older(path, ASIDE_SECONDS);
}

// Returns how many it removed. With no `is_stale`, that is all that have the suffix.
static unsigned remove_stale(const char *folder, const char *suffix, bool (*is_stale)(const char *))
{
    unsigned removed = 0;
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        if (!g_str_has_suffix(file, suffix))
            continue;
        g_autofree char *path = g_build_filename(folder, file, NULL);
        removed += (!is_stale || is_stale(path)) && unlink(path) == 0;
    }
    if (removed > 0)
        g_printerr("workviz-node: swept %u stale *%s from %s\n", removed, suffix, folder);
    return removed;
}

void sweep_node(const struct config *config)
{
    const char *run_dir = config->node.run_dir;
    remove_stale(run_dir, TICKET_DRAFT_SUFFIX, is_stale_draft);
    for (unsigned lost = remove_stale(run_dir, TICKET_SUFFIX, is_stale_ticket); lost > 0; lost--)
        drops_add(run_dir);
    remove_stale(run_dir, BOARD_SUFFIX, is_stale_board);
    g_autoptr(GDir) files = g_dir_open(run_dir, 0, NULL);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(run_dir, file, NULL);
        if (g_str_has_suffix(file, CLOSING_SUFFIX))
            closing_folder_sweep(path);
    }
    remove_stale(config->node.spool_dir, FILE_DRAFT_SUFFIX, NULL);
    remove_stale(config->node.spool_dir, SPOOL_ASIDE_SUFFIX, is_stale_aside);
}
