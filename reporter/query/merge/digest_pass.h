// SPDX-License-Identifier: GPL-2.0-or-later
// Brings the digests of ended jobs up to date with their summaries.
#pragma once

#include "reporter/read/slurm/controller.h"
#include "reporter/read/slurm/slurmdb.h"
#include "schema/sql/db.h"

// Notes that a job's digest is due. Call it in the transaction that changes a summary.
bool digest_note_due(struct db *db, const char *cluster, const struct job *job, GError **error);

// One pass over the digests that are due, in order of job id.
struct digest_pass {
    struct db *db;
    const struct config *config;
    GError **trouble; // why a digest was not written; its job stays due, and holds up no other

    // These start as zero.
    uint32_t last_id;
    uint64_t last_index;
    bool denied;
    struct controller controller;
    struct slurmdb *witness; // a second connection, once there is something to write
};

void digest_pass_clear(struct digest_pass *pass);

// Goes on with the jobs whose ids are below `limit`, whose summaries must not change meanwhile.
// Those that still run wait. It opens `*slurm` if it needs it.
bool digest_pass_until(struct digest_pass *pass, uint64_t limit, struct slurmdb **slurm,
                       GError **error);
