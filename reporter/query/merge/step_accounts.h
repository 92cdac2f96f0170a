// SPDX-License-Identifier: GPL-2.0-or-later
// Stores what the SQL views show of each step beside its summary: its usage, ledger and labels.
#pragma once

#include "reporter/store/summaries.h"
#include "reporter/usage/labels.h"

// For the jobs of these arrays of struct step_parts, which have just been merged. A summary can
// change the figures of its job's other steps, so these are stored anew once the job has ended.
// `labeller` may be NULL.
bool step_accounts_store(struct db *db, const char *cluster, struct labeller *labeller,
                         struct job *jobs, size_t count, const GPtrArray *runs, GError **error);
