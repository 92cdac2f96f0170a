// SPDX-License-Identifier: GPL-2.0-or-later
// What the files behind slurm_sql.h share.
#pragma once

#include "reporter/read/slurm/slurm_sql.h"
#include "reporter/read/slurm/slurm_terms.h"

enum { STATE_RESIZING = 0x2000 };

// A small table, with its rows by their first column.
struct lookup {
    MYSQL_RES *result;
    GHashTable *rows;
};

struct slurm_sql {
    struct db *db;
    const struct config *config;
    char *prefix; // of the cluster's table names, with the opening quote
    struct lookup associations;
    struct lookup qos;
    struct gpu_tres gpus;
    GHashTable *user_names;
    GStringChunk *strings;
};

// Appends what a query asks of the start, the owner and the account of the job `j`.
void slurm_sql_narrow(const struct slurm_sql *sql, const struct job_query *query, GString *text);

// Passes on the jobs `j` that meet a condition.
bool slurm_sql_read(struct slurm_sql *sql, const struct job_query *query, const char *condition,
                    struct job_sink sink, GError **error);
