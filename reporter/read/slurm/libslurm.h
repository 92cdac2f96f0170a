// SPDX-License-Identifier: GPL-2.0-or-later
// Loads libslurm, and turns its failures into errors. libslurm has one state for the whole process,
// and may print or exit; so a program that must outlive it calls it from a child.
#pragma once

#include <slurm/slurm.h>
#include <slurm/slurmdb.h>

#include "schema/base/error.h"

// Each series of Slurm names its library anew, so a program that linked it would not start after an
// upgrade. These are found when first called, which must be after libslurm_start. A function that
// is missing here fails the link.
void *libslurm_symbol(const char *name);

#define LIBSLURM(name)                                                                \
    ({                                                                                \
        static void *address;                                                         \
        (__typeof__(name) *)(address ? address : (address = libslurm_symbol(#name))); \
    })

#define slurm_free_job_info_msg LIBSLURM(slurm_free_job_info_msg)
#define slurm_free_node_info_msg LIBSLURM(slurm_free_node_info_msg)
#define slurm_free_partition_info_msg LIBSLURM(slurm_free_partition_info_msg)
#define slurm_hostlist_count LIBSLURM(slurm_hostlist_count)
#define slurm_hostlist_create LIBSLURM(slurm_hostlist_create)
#define slurm_hostlist_destroy LIBSLURM(slurm_hostlist_destroy)
#define slurm_hostlist_find LIBSLURM(slurm_hostlist_find)
#define slurm_hostlist_shift LIBSLURM(slurm_hostlist_shift)
#define slurm_init LIBSLURM(slurm_init)
#define slurm_list_append LIBSLURM(slurm_list_append)
#define slurm_list_count LIBSLURM(slurm_list_count)
#define slurm_list_create LIBSLURM(slurm_list_create)
#define slurm_list_destroy LIBSLURM(slurm_list_destroy)
#define slurm_list_iterator_create LIBSLURM(slurm_list_iterator_create)
#define slurm_list_iterator_destroy LIBSLURM(slurm_list_iterator_destroy)
#define slurm_list_next LIBSLURM(slurm_list_next)
#define slurm_load_jobs LIBSLURM(slurm_load_jobs)
#define slurm_load_node LIBSLURM(slurm_load_node)
#define slurm_load_partitions LIBSLURM(slurm_load_partitions)
#define slurm_strerror LIBSLURM(slurm_strerror)
#define slurmdb_accounts_get LIBSLURM(slurmdb_accounts_get)
#define slurmdb_associations_get LIBSLURM(slurmdb_associations_get)
#define slurmdb_clusters_get LIBSLURM(slurmdb_clusters_get)
#define slurmdb_config_get LIBSLURM(slurmdb_config_get)
#define slurmdb_connection_close LIBSLURM(slurmdb_connection_close)
#define slurmdb_connection_commit LIBSLURM(slurmdb_connection_commit)
#define slurmdb_connection_get LIBSLURM(slurmdb_connection_get)
#define slurmdb_job_modify LIBSLURM(slurmdb_job_modify)
#define slurmdb_jobs_get LIBSLURM(slurmdb_jobs_get)
#define slurmdb_qos_get LIBSLURM(slurmdb_qos_get)
#define slurmdb_tres_get LIBSLURM(slurmdb_tres_get)
#define slurmdb_users_get LIBSLURM(slurmdb_users_get)

#include "reporter/read/slurm/slurm_compat.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmList, slurm_list_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmIterator, slurm_list_iterator_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmHosts, slurm_hostlist_destroy)

#define LIBSLURM_REBUILD                              \
    "this workviz was built for Slurm " SLURM_RELEASE \
    ", and must be rebuilt after an upgrade of Slurm"

// Fails if this host lacks the libslurm of the release that workviz was built for.
bool libslurm_load(GError **error);

// Loads it and reads slurm.conf, the first time.
bool libslurm_start(GError **error);

// Is told of each bracket of calls. `after` returns their first complaint, or NULL.
struct libslurm_listener {
    void (*before)(void);
    char *(*after)(void);
};
void libslurm_listen(struct libslurm_listener listener);

// Brackets calls to libslurm. Unless they `succeeded`, libslurm_leave sets an error: `what`, then
// the cause.
void libslurm_enter(void);
bool libslurm_leave(bool succeeded, const char *what, GError **error);

// As sacct reads -S and -E. False also where there is no libslurm.
bool libslurm_parse_time(const char *text, int64_t *time);

// A list of copies of strings.
SlurmList *libslurm_strings(const char *const *strings, size_t count);

struct slurm_release {
    char text[16];
};

// As in 24.05, from a SLURM_VERSION_NUMBER.
struct slurm_release slurm_release_name(uint32_t number);

// The path of a file beside slurm.conf, for the caller to free.
char *libslurm_conf_path(const char *name);
