// SPDX-License-Identifier: GPL-2.0-or-later
// Jobs streamed from slurmdbd's tables. This bypasses PrivateData, so
// it is for those who hold the read account's password.
#pragma once

#include "reporter/model/job.h"
#include "schema/sql/db.h"

typedef struct slurm_sql SlurmSql;

// Fails if the tables are elsewhere, or the account may not read them.
struct slurm_sql *slurm_sql_open(struct db *db, const struct config *config, GError **error);
void slurm_sql_close(struct slurm_sql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmSql, slurm_sql_close)

// These two do as their namesakes in slurmdb.h.
void slurm_sql_account_tree(const struct slurm_sql *sql, GHashTable *parents);
bool slurm_sql_scan(struct slurm_sql *sql, const struct job_query *query, struct job_sink sink,
                    GError **error);
