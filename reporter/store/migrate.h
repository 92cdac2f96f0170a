// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/db.h"

enum { SCHEMA_VERSION = 2 };

struct migration {
    unsigned from; // the schema's versions
    unsigned to;
    bool reads_slurm; // Slurm's tables are on this server, and the read account may see them
    GPtrArray *password_files; // the caller's; the paths of those that were made are added
};

// Creates the database and its accounts, applies the migrations that it lacks, makes the
// cluster's views, and grants each account its rights.
bool migrate(const struct config *config, struct migration *done, GError **error);

// Connects, and refuses a schema that is older or newer than this program's.
struct db *store_connect(const struct config *config, enum db_role role, GError **error);

// Whether this user holds the read account's password. Those who do not have only the digests.
bool store_is_readable(const struct config *config);
