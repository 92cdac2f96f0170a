// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/closing_folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/abi/closing.h"
#include "schema/base/file.h"

// The run directory is held in memory. Steps past this have only Slurm's figures in the lines.
enum { MOST_BYTES = 4 * 1024 * 1024, PAGE_BYTES = 4096 };

void closing_folders_open(const GList *steps, const char *run_dir)
{
    for (const GList *item = steps; item; item = item->next) {
        struct step *script = item->data;
        if (!script->ticket.closes || (script->ticket.closed_ns && !script->closing_folder))
            continue;
        if (!script->closing_folder) {
            script->closing_folder = g_strconcat(run_dir, "/", script->name, CLOSING_SUFFIX, NULL);
            if (mkdir(script->closing_folder, 0755) == 0)
                chmod(script->closing_folder, 0755);
        }
        for (const GList *other = steps; other; other = other->next) {
            struct step *step = other->data;
            if (step->ticket.job_id == script->ticket.job_id && !step->closing_folder &&
                step->ticket.uid == script->ticket.uid)
                step->closing_folder = g_strdup(script->closing_folder);
        }
    }
}

static off_t bytes_in(const char *folder)
{
    off_t bytes = 0;
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        struct stat status;
        g_autofree char *path = g_build_filename(folder, file, NULL);
        bytes += lstat(path, &status) == 0 ? status.st_size + 4L * PAGE_BYTES : 0;
    }
    return bytes;
}

void closing_folder_add(const struct step *step, const struct part *part)
{
    if (!step->closing_folder ||
        (!step->ticket.closes && bytes_in(step->closing_folder) > MOST_BYTES))
        return;
    g_autoptr(GBytes) bytes = part_encode(part, NULL);
    g_autofree char *path =
        step->ticket.closes ? g_build_filename(step->closing_folder, CLOSING_SCRIPT_PART, NULL)
                            : g_strconcat(step->closing_folder, "/", step->name, PART_SUFFIX, NULL);
    g_autofree char *draft = g_strconcat(path, FILE_DRAFT_SUFFIX, NULL);
    if (bytes &&
        file_draft(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), false, NULL) &&
        lchown(draft, step->ticket.uid, (gid_t)-1) == 0)
        file_publish(path, NULL);
}

void closing_folder_sweep(const char *path)
{
    struct stat status;
    g_autofree char *ticket =
        g_strdup_printf("%.*s" TICKET_SUFFIX, (int)(strlen(path) - strlen(CLOSING_SUFFIX)), path);
    if (access(ticket, F_OK) == 0 || errno != ENOENT || lstat(path, &status) != 0 ||
        time(NULL) - status.st_mtime <= CLOSING_MOST_SECONDS)
        return;
    g_autoptr(GDir) files = g_dir_open(path, 0, NULL);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        g_autofree char *inside = g_build_filename(path, file, NULL);
        unlink(inside);
    }
    rmdir(path);
}
