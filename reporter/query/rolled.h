// SPDX-License-Identifier: GPL-2.0-or-later
// Reads as much of a selection as it can from the roll-ups.
#pragma once

#include "reporter/query/selection.h"
#include "reporter/read/slurm/slurm_sql.h"

// A hash of all that a roll-up depends on besides its jobs, for the caller to free.
char *rolled_rules(const struct selection *selection, struct slurm_sql *sql, GError **error);

// Feeds the selection's `rolled`, and sets its `choice` to the jobs that are left to read. If
// there are no roll-ups that serve, it does neither.
bool rolled_read(struct selection *selection, struct db *db, struct slurm_sql *sql, GError **error);
