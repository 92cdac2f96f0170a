// SPDX-License-Identifier: GPL-2.0-or-later
// Slurm's headers, and how they differ between its releases from 22.05 to 26.05. configure tests
// for each difference, so that no release number is needed.
#pragma once

#include <slurm/slurm.h>
#include <slurm/slurmdb.h>

// The typedefs of these changed in 23.02, and the old ones went in 24.05 and 24.11. The tags
// stayed.
typedef struct xlist SlurmList;
typedef struct listIterator SlurmIterator;

// hostlist_t was a pointer, and is a struct from 23.11.
typedef struct hostlist SlurmHosts;

// Designated initialisers that ask for deleted records too, to which old jobs still refer.
#if HAVE_DECL_ASSOC_COND_FLAG_WITH_DELETED
#define ASSOC_WITH_DELETED .flags = ASSOC_COND_FLAG_WITH_DELETED
#else
#define ASSOC_WITH_DELETED .with_deleted = 1
#endif
#if HAVE_DECL_QOS_COND_FLAG_WITH_DELETED
#define QOS_WITH_DELETED .flags = QOS_COND_FLAG_WITH_DELETED
#else
#define QOS_WITH_DELETED .with_deleted = 1
#endif

// slurm.conf as this host reads it: a copy that libslurm_start makes, and zeros before that.
extern slurm_conf_t slurm_conf;

// Slurm's config_key_pair_t, which its headers call opaque.
struct slurm_setting {
    char *name;
    char *value;
};

// slurmdbd's settings, as struct slurm_setting. NULL from 26.05, which sends a struct that lacks
// the one that is wanted, PrivateData.
static inline SlurmList *slurm_compat_dbd_settings(void *connection)
{
#if HAVE_DECL_SLURMDB_CONFIG_GET_KEYPAIRS
    (void)connection;
    return NULL;
#else
    return slurmdb_config_get(connection);
#endif
}

// ACCOUNTING_ENFORCE_NO_JOBS and _NO_STEPS, which only later releases put in their headers.
enum { SLURM_COMPAT_STORES_NO_STEPS = 0x20 | 0x40 };
