// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/support.h"

#include <ftw.h>
#include <stdio.h>

static char *folder;
static GPtrArray *paths;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status;
    (void)type;
    (void)where;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        folder = g_dir_make_tmp("workviz-unit-XXXXXX", NULL);
        paths = g_ptr_array_new();
        atexit(remove_folder);
    }
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    return paths->pdata[paths->len - 1];
}

const char *scratch_bytes(const char *name, const char *bytes, gssize size)
{
    const char *path = scratch_path(name);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    remove(path);
    cr_assert(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    return scratch_bytes(name, text, -1);
}
