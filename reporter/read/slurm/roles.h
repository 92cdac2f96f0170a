// SPDX-License-Identifier: GPL-2.0-or-later
// What Slurm lets a user see of other people's jobs.
#pragma once

#include "reporter/read/slurm/slurm_sql.h"
#include "reporter/read/slurm/slurmdb.h"

// Sets whether the user is an operator or an administrator, and adds the accounts that they
// coordinate, and all below those, to a set that owns its keys.
bool roles_from_sql(struct slurm_sql *sql, const char *user, bool *is_operator,
                    GHashTable *accounts, GError **error);
bool roles_from_slurmdb(struct slurmdb *slurm, const char *user, bool *is_operator,
                        GHashTable *accounts, GError **error);

// Root and SlurmUser, whom Slurm makes administrators.
bool roles_is_slurms_own(uid_t uid);

enum privacy { JOBS_PUBLIC, JOBS_PRIVATE, JOBS_PERHAPS_PRIVATE };

// By PrivateData, in slurm.conf or in slurmdbd.conf.
enum privacy roles_privacy(struct slurmdb *slurm);
