// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/viewer.h"

struct viewer *viewer_new(const char *user, char *slurm_name)
{
    struct viewer *viewer = g_new(struct viewer, 1);
    *viewer =
        (struct viewer){g_strdup(user), slurm_name,
                        .accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return viewer;
}

void viewer_free(struct viewer *viewer)
{
    g_free(viewer->user);
    g_free(viewer->slurm_name);
    g_hash_table_unref(viewer->accounts);
    g_free(viewer);
}
