// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/sql/db.h"

enum { SCHEMA_VERSION = 4 };

struct migration {
    unsigned from; // the schema's versions
    unsigned to;
    bool reads_slurm; // Slurm's tables are on this server, and the read account may see them
    GPtrArray *notes; // the caller's, which owns the sentences on accounts that are added
};

// Creates the database and its accounts, applies the migrations that it lacks, makes the
// cluster's views, and grants each account its rights. Only with `change_shared` does it change
// the password or the need for TLS of an account that another cluster uses.
bool migrate(const struct config *config, bool change_shared, struct migration *done,
             GError **error);

// Connects, and refuses a schema that is older or newer than this program's.
struct db *store_connect(const struct config *config, enum db_role role, GError **error);

// Sets how long the connection waits for a row or a table that is locked.
bool store_wait_for_locks(struct db *db, unsigned seconds, GError **error);

// Whether this user holds the read account's password. Those who do not have only the digests.
bool store_is_readable(const struct config *config);
