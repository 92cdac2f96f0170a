// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/sql/db.h"

// Before 0.4 a deadlock did not count as lost time. Reading such a summary corrects it; this
// corrects its columns, and makes its digest due.
bool recount_deadlocks(struct db *db, GError **error);
