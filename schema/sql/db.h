// SPDX-License-Identifier: GPL-2.0-or-later
// Connections to the workviz database. Every error is one line that names the server.
#pragma once

#include <mysql.h>
#include <stdint.h>

#include "schema/base/config.h"

typedef struct db Db;

struct db *db_connect(const struct config *config, enum db_role role, GError **error);

// The same with no database selected, as there may be none yet.
struct db *db_log_in(const struct config *config, enum db_role role, GError **error);

void db_close(struct db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MYSQL_RES, mysql_free_result)

// The first line of an account's password file; "" for an account with none.
char *db_password(const struct db_account *account, GError **error);

// Text as a quoted SQL literal, which lives as long as the connection.
const char *db_quote(struct db *db, const char *text);

// The same for 'user'@'host'.
const char *db_account_name(struct db *db, const char *user, const char *host);

// Runs statements that return no rows. Text goes in through db_quote.
bool db_run(struct db *db, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Runs a query and fetches all its rows.
MYSQL_RES *db_query(struct db *db, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Runs a query for one number, which is NaN for NULL or no row.
bool db_number(struct db *db, double *number, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// By the first statement of the last db_run.
uint64_t db_rows_changed(const struct db *db);

// Runs a query and passes on each row as it arrives, until `take` fails.
bool db_stream(struct db *db, const char *sql, bool (*take)(void *, MYSQL_ROW, GError **),
               void *context, GError **error);

struct db_value {
    enum enum_field_types type;
    bool is_unsigned;
    unsigned long size;
    union {
        const void *bytes;
        int64_t integer;
        double real;
    };
};

struct db_value db_integer(int64_t value);
struct db_value db_unsigned(uint64_t value);
struct db_value db_real(double value);     // NaN is NULL
struct db_value db_text(const char *text); // NULL is NULL
struct db_value db_bytes(const void *bytes, size_t size);

// Runs a prepared statement with a value for each `?`. It is prepared once per connection.
bool db_execute(struct db *db, const char *sql, const struct db_value *values, size_t count,
                GError **error);
