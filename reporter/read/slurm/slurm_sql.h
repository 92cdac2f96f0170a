// SPDX-License-Identifier: GPL-2.0-or-later
// Jobs streamed from slurmdbd's tables. This bypasses PrivateData, so
// it is for those who hold the read account's password.
#pragma once

#include "reporter/read/slurm/slurmdb.h"
#include "schema/sql/db.h"

typedef struct slurm_sql SlurmSql;

// Fails if the tables are elsewhere, or the account may not read them.
struct slurm_sql *slurm_sql_open(struct db *db, const struct config *config, GError **error);
void slurm_sql_close(struct slurm_sql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmSql, slurm_sql_close)

// These three do as their namesakes in slurmdb.h.
bool slurm_sql_select(struct slurm_sql *sql, struct job_selector selector, struct job_sink sink,
                      GError **error);
void slurm_sql_account_tree(const struct slurm_sql *sql, GHashTable *parents);
bool slurm_sql_scan(struct slurm_sql *sql, const struct job_query *query, struct job_sink sink,
                    GError **error);

// Slurm's database indexes, rising, of the rows of the chosen jobs, and perhaps of others.
GArray *slurm_sql_find(struct slurm_sql *sql, const struct job_query *query,
                       const struct job_choice *choice, GError **error);

// MariaDB makes a table of a longer list, and then sorts what it has joined.
enum { SLURM_SQL_ROWS_AT_ONCE = 900 };

bool slurm_sql_scan_rows(struct slurm_sql *sql, const struct job_query *query,
                         const uint64_t *indexes, size_t count, struct job_sink sink,
                         GError **error);

// These take little time, and tell when rows have been added or purged. No end is NaN.
bool slurm_sql_first_end(struct slurm_sql *sql, double *time, GError **error);
bool slurm_sql_count_ends(struct slurm_sql *sql, struct period ends, double *rows, GError **error);
bool slurm_sql_count_steps(struct slurm_sql *sql, uint64_t index, double *steps, GError **error);

// Adds what can change the figures of jobs that have ended: the usage factors.
bool slurm_sql_checksum(struct slurm_sql *sql, GChecksum *checksum, GError **error);
