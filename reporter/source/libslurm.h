// SPDX-License-Identifier: GPL-2.0-or-later
// libslurm, made to behave like a library: the differences between releases are hidden, and what
// it prints, even on its way to ending the process, becomes a one-line error.
#pragma once

#include <slurm/slurm.h>
#include <slurm/slurmdb.h>

#include "schema/error.h"

// The typedefs of these changed between releases; the tags did not.
typedef struct xlist SlurmList;
typedef struct listIterator SlurmIterator;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmList, slurm_list_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmIterator, slurm_list_iterator_destroy)

// Designated initialisers that ask for deleted records too, to which old jobs still refer.
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 11, 0)
#define ASSOC_WITH_DELETED .flags = ASSOC_COND_FLAG_WITH_DELETED
#define QOS_WITH_DELETED .flags = QOS_COND_FLAG_WITH_DELETED
#else
#define ASSOC_WITH_DELETED .with_deleted = 1
#define QOS_WITH_DELETED .with_deleted = 1
#endif

// Reads slurm.conf, the first time.
bool libslurm_start(GError **error);

// Brackets calls to libslurm, holding back what they print. Unless they `succeeded`, libslurm_leave
// sets an error: `what`, then the cause.
void libslurm_enter(void);
bool libslurm_leave(bool succeeded, const char *what, GError **error);

// A list of copies of strings.
SlurmList *libslurm_strings(const char *const *strings, size_t count);
