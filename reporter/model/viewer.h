// SPDX-License-Identifier: GPL-2.0-or-later
// The person whom the server answers, and which jobs Slurm lets them see.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct viewer {
    char *user;
    char *slurm_name; // Slurm may keep it in lower case
    bool sees_all;
    bool sees_energy;
    GHashTable *accounts; // those that they coordinate, and all below those, as keys
} Viewer;

// One who sees only their own jobs. It takes over the second name.
struct viewer *viewer_new(const char *user, char *slurm_name);
void viewer_free(struct viewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Viewer, viewer_free)

// These take NULL for someone who holds the database's password.

static inline bool viewer_sees_all(const struct viewer *viewer)
{
    return !viewer || viewer->sees_all;
}

static inline bool viewer_sees(const struct viewer *viewer, const char *user, const char *account)
{
    return viewer_sees_all(viewer) || g_strcmp0(user, viewer->user) == 0 ||
           g_strcmp0(user, viewer->slurm_name) == 0 ||
           (account && g_hash_table_contains(viewer->accounts, account));
}

static inline bool viewer_sees_energy(const struct viewer *viewer)
{
    return !viewer || viewer->sees_energy;
}
