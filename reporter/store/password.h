// SPDX-License-Identifier: GPL-2.0-or-later
// The passwords of workviz's accounts.
#pragma once

#include "schema/sql/db.h"

// Writes a new password to a file of mode 600. It has `each` capitals, and as many small letters,
// digits and signs.
bool password_invent(const char *path, unsigned each, GError **error);

// Whether the role's file is known to hold the password of its user's account at `host`, whose
// authentication_string in mysql.user is `stored`.
bool password_is_current(const struct config *config, enum db_role role, const char *host,
                         const char *stored);
