// SPDX-License-Identifier: GPL-2.0-or-later
// Lets one merge of a cluster run at a time.
#pragma once

#include "schema/sql/db.h"

// Waits for it. It is held until the connection that is returned ends.
struct db *merge_lock_take(const struct config *config, GError **error);
