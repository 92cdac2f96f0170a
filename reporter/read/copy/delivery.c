// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/copy/delivery.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/base/file.h"
#include "schema/record/part.h"
#include "schema/record/trace.h"
#include "schema/sensors/sysfs.h"

static bool move_file(const char *from, const char *to, GError **error)
{
    if (rename(from, to) == 0)
        return true;
    if (errno != EXDEV)
        return file_fail(error, to, errno);
    size_t size = 0;
    g_autofree char *bytes = file_read(from, MAX(PART_MOST_BYTES, TRACE_MOST_BYTES), &size, error);
    if (!bytes || !file_write(to, bytes, size, error))
        return false;
    unlink(from);
    return true;
}

// Parts go first, in case there is not room for all.
bool delivery_move(const char *from, const char *to, bool parents, GError **error)
{
    if (parents ? g_mkdir_with_parents(to, 0700) != 0 : mkdir(to, 0700) != 0 && errno != EEXIST)
        return file_fail(error, to, errno);
    g_autoptr(GPtrArray) names = sysfs_list(NULL, from);
    for (int parts = 1; parts >= 0; parts--) {
        EACH_POINTER(const char, name, names) {
            g_autofree char *source = g_build_filename(from, name, NULL);
            g_autofree char *target = g_build_filename(to, name, NULL);
            if (!g_str_has_suffix(name, PART_SUFFIX) == !parts &&
                !g_str_has_suffix(name, FILE_DRAFT_SUFFIX) && !move_file(source, target, error))
                return false;
        }
    }
    rmdir(from);
    return true;
}

void delivery_discard(const char *folder)
{
    g_autoptr(GPtrArray) names = sysfs_list(NULL, folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_str_has_suffix(path, PART_SUFFIX))
            unlink(path);
    }
    rmdir(folder);
}

bool delivery_can_write(const char *folder, GError **error)
{
    g_autofree char *existing = g_canonicalize_filename(folder, NULL);
    while (access(existing, F_OK) != 0 && errno == ENOENT) {
        char *slash = strrchr(existing, '/');
        slash[slash == existing] = '\0';
    }
    g_autoptr(GError) fault = NULL;
    g_autofree char *path = g_strdup_printf("%s/.workviz-%d", existing, getpid());
    if (!file_write(path, "\n", 1, &fault))
        return file_fail(error, existing, file_errno(fault));
    unlink(path);
    return true;
}
