// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/db.h"

// Creates the database and its accounts, applies the migrations that it lacks, and grants each
// account its rights. Gives the schema's version before and after.
bool migrate(const struct config *config, unsigned *from, unsigned *to, GError **error);

// Connects, and refuses a schema that is older or newer than this program's.
struct db *store_connect(const struct config *config, enum db_role role, GError **error);
