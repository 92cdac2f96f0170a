// SPDX-License-Identifier: GPL-2.0-or-later
// Brings the AdminComment of ended jobs up to date with their summaries.
#pragma once

#include "reporter/source/slurm/slurmdb.h"
#include "schema/db.h"

// Notes that a job's digest is due. Call it in the transaction that changes a summary.
bool digest_note_due(struct db *db, const char *cluster, const struct job *job, GError **error);

// Writes the digests that are due; those of running jobs wait. It opens `*slurm` if it needs it. A
// job that Slurm refuses holds up no other: it stays due, and `*trouble` says why.
bool digest_pass(struct db *db, const struct config *config, struct slurmdb **slurm,
                 GError **trouble, GError **error);
