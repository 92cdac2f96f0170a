// SPDX-License-Identifier: GPL-2.0-or-later
// libslurm, made to behave like a library: what it prints, even on its way to ending the process,
// becomes a one-line error.
#pragma once

#include "reporter/source/slurm/slurm_compat.h"
#include "schema/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmList, slurm_list_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmIterator, slurm_list_iterator_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmHosts, slurm_hostlist_destroy)

// Reads slurm.conf, the first time.
bool libslurm_start(GError **error);

// Brackets calls to libslurm, holding back what they print. Unless they `succeeded`, libslurm_leave
// sets an error: `what`, then the cause.
void libslurm_enter(void);
bool libslurm_leave(bool succeeded, const char *what, GError **error);

// A list of copies of strings.
SlurmList *libslurm_strings(const char *const *strings, size_t count);

struct slurm_release {
    char text[16];
};

// As in 24.05, from a SLURM_VERSION_NUMBER.
struct slurm_release slurm_release_name(uint32_t number);

// The path of a file beside slurm.conf, for the caller to free.
char *libslurm_conf_path(const char *name);
