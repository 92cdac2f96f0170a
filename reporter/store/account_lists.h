// SPDX-License-Identifier: GPL-2.0-or-later
// The accounts that a server has, and who uses them.
#pragma once

#include "schema/sql/db.h"

// What a list does not tell is "". One with no user ends the list.
struct account {
    const char *user;
    const char *host;
    const char *owner; // a database or a cluster
    const char *password_file;
    const char *stored_password;
    bool needs_tls;
};

struct account_lists {
    const struct config *config;
    struct account *existing; // all of the server's, with their stored passwords
    struct account *granted;  // once for each database of workviz's in which they have rights
    struct account *used;     // once for each cluster of this database that uses them
    GStringChunk *strings;
};

// The database may be absent, or of any schema. Clear the lists even if this fails.
bool account_lists_read(struct account_lists *lists, struct db *db, const struct config *config,
                        GError **error);
void account_lists_clear(struct account_lists *lists);

// A NULL host stands for any.
bool account_is(const struct account *account, const char *user, const char *host);
const struct account *account_find(const struct account *list, const char *user, const char *host);

// Another cluster of this database that uses the account; NULL if there is none.
const char *account_other_cluster(const struct account_lists *lists, const struct account *account);

// That, or another database, in words for the caller to free.
char *account_other_owner(const struct account_lists *lists, const struct account *account);
