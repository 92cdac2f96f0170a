// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps the SQL views' node-hours the same as those of reports.
#pragma once

#include "reporter/model/job.h"
#include "schema/sql/db.h"

// Fills in the placeholders of views.sql that say how usage is counted.
void charges_fill_views(struct db *db, const struct config *config, GString *sql);

// For jobs that were charged before their steps were merged. A summary can tell when a step began
// or ended where Slurm's row does not; this stores the node-seconds that change by that.
bool charges_revise(struct db *db, const char *cluster, struct job *jobs, size_t count,
                    GError **error);
