// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps the roll-ups in step with Slurm's jobs and their summaries.
#pragma once

#include "schema/sql/db.h"

// Call it under the merge's lock. It checks and makes what it can in about half a minute; with
// `anew`, it makes all of them again. It does nothing where Slurm's tables cannot be read.
bool roll_pass(struct db *db, const struct config *config, bool anew, unsigned *days_made,
               GError **error);

// Before the summaries of these arrays of struct step_parts change.
bool roll_pass_forget(struct db *db, const struct config *config, const GPtrArray *runs,
                      GError **error);
