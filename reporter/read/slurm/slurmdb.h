// SPDX-License-Identifier: GPL-2.0-or-later
// Jobs from slurmdbd, which any user may ask and which applies the site's PrivateData rule.
#pragma once

#include "reporter/model/capacity.h"
#include "reporter/model/job.h"
#include "reporter/read/slurm/prompt_socket.h"

typedef struct slurmdb Slurmdb;

// A NULL cluster is that of slurm.conf.
struct slurmdb *slurmdb_open(const char *cluster, GError **error);
void slurmdb_close(struct slurmdb *slurm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slurmdb, slurmdb_close)

// Keep this while making many short calls.
struct prompter *slurmdb_hurry(const struct slurmdb *slurm);

struct job_selector {
    uint32_t id;
    uint32_t array_task; // or NO_COMPONENT
    uint32_t het_offset; // or NO_COMPONENT
};

static inline struct job_selector job_selector(uint32_t id)
{
    return (struct job_selector){id, NO_COMPONENT, NO_COMPONENT};
}

// Passes every run of the selected jobs to the sink in one batch, in order of id and time. It may
// be empty. The id of an array or a heterogeneous job selects all its members.
bool slurmdb_select(struct slurmdb *slurm, const GArray *selectors, struct job_sink sink,
                    GError **error);

// The same, without their steps.
bool slurmdb_select_rows(struct slurmdb *slurm, const GArray *selectors, struct job_sink sink,
                         GError **error);

// Passes each run of a job that overlaps the period to the sink, once and with all its steps. It
// may pass others too: the filters only save work.
bool slurmdb_scan(struct slurmdb *slurm, const struct job_query *query, struct job_sink sink,
                  GError **error);

// Adds every account to `parents`, which owns its keys and values, with the account above it.
bool slurmdb_account_tree(struct slurmdb *slurm, GHashTable *parents, GError **error);

// Of the whole hours that Slurm has rolled up; zeros if it has none, or keeps them private.
struct capacity slurmdb_capacity(struct slurmdb *slurm, struct period period);

// Whether a list such as n[1-4] holds a node.
bool node_list_has(const char *list, const char *node);
