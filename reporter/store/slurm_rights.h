// SPDX-License-Identifier: GPL-2.0-or-later
// What the read account may see of Slurm's database. Accounts are given as db_account_name's.
#pragma once

#include "schema/sql/db.h"

// Leaves the account with just the columns that reports read. `*granted` tells whether this server
// has the cluster's tables.
bool slurm_rights_grant(struct db *db, const struct config *config, const char *account,
                        bool *granted, GError **error);

// Takes away its rights to this cluster's tables.
bool slurm_rights_revoke(struct db *db, const struct config *config, const char *account,
                         GError **error);

// The quoted name of the cluster's table of jobs, for the caller to free.
char *slurm_job_table(const struct config *config);
char *slurm_step_table(const struct config *config);
