// SPDX-License-Identifier: GPL-2.0-or-later
// Makes the server's accounts those of workviz.yaml, without locking out any other cluster.
#pragma once

#include "schema/sql/db.h"

typedef struct accounts Accounts;

// Looks at the server and changes nothing. It refuses a change that would lock out another cluster,
// unless `change_shared`. A sentence is added to `notes` for each thing that the site should know.
struct accounts *accounts_plan(struct db *db, const struct config *config, bool change_shared,
                               GPtrArray *notes, GError **error);
void accounts_free(struct accounts *accounts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accounts, accounts_free)

// Creates those that are missing, and sets their passwords.
bool accounts_make(struct accounts *accounts, GError **error);

// Records which this cluster uses, and removes those that they replace. The schema must be current.
bool accounts_retire_old(struct accounts *accounts, GError **error);
