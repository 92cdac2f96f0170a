// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sql/db.h"

#include <errmsg.h>
#include <math.h>
#include <mysqld_error.h>

#include "schema/base/file.h"

enum { PASSWORD_FILE_MOST_BYTES = 4096 };

// MySQL's headers lack it, and its client may well talk to MariaDB.
enum { MARIADB_CONNECTION_KILLED = 1927 };

struct db {
    MYSQL *mysql;
    char *label;
    uint64_t rows_changed;
    GHashTable *statements; // by their SQL
    GStringChunk *literals;
};

static enum error_code classify(unsigned code)
{
    switch (code) {
    case CR_CONNECTION_ERROR:
    case CR_CONN_HOST_ERROR:
    case CR_UNKNOWN_HOST:
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SOCKET_CREATE_ERROR:
    case CR_IPSOCK_ERROR:
    case CR_OUT_OF_MEMORY:
    case ER_SERVER_SHUTDOWN:
    case ER_QUERY_INTERRUPTED:
    case ER_NET_READ_INTERRUPTED:
    case ER_NET_WRITE_INTERRUPTED:
    case ER_CON_COUNT_ERROR:
    case ER_TOO_MANY_USER_CONNECTIONS:
    case ER_USER_LIMIT_REACHED:
    case ER_OUT_OF_RESOURCES:
    case ER_RECORD_FILE_FULL:
    case ER_LOCK_DEADLOCK:
    case MARIADB_CONNECTION_KILLED:
        return ERROR_PASSING;
    case ER_LOCK_WAIT_TIMEOUT:
        return ERROR_LOCKED;
    case ER_DUP_ENTRY:
    case ER_DUP_FIELDNAME:
        return ERROR_EXISTS;
    case ER_DATA_TOO_LONG:
    case ER_NOT_VALID_PASSWORD:
        return ERROR_BAD_INPUT;
    case ER_NONEXISTING_TABLE_GRANT:
        return ERROR_NOT_FOUND;
    case ER_PARSE_ERROR:
        return ERROR_UNSUPPORTED;
    default:
        return ERROR_LASTING;
    }
}

static bool failed(const struct db *db, unsigned code, const char *message, GError **error)
{
    bool unmade = code == ER_BAD_DB_ERROR || code == ER_NO_SUCH_TABLE;
    return FAIL_AS(error, classify(code), "%s: %s%s", db->label, message,
                   unmade ? "; run 'workviz db migrate'" : "");
}

static bool connection_failed(struct db *db, GError **error)
{
    return failed(db, mysql_errno(db->mysql), mysql_error(db->mysql), error);
}

static void close_statement(void *statement)
{
    mysql_stmt_close(statement);
}

char *db_password(const struct db_account *account, GError **error)
{
    if (!account->password_file)
        return g_strdup("");
    char *text = file_read(account->password_file, PASSWORD_FILE_MOST_BYTES, NULL, error);
    if (text)
        text[strcspn(text, "\r\n")] = '\0';
    return text;
}

static void set_tls(MYSQL *mysql, bool required, const char *authority)
{
    if (required && authority)
        mysql_options(mysql, MYSQL_OPT_SSL_CA, authority);
#ifdef MARIADB_BASE_VERSION
    // From 3.4, Connector/C verifies the server, and so needs TLS, unless it is told not to.
    mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &(my_bool){(my_bool)required});
    mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){(my_bool)required});
#else
    mysql_options(mysql, MYSQL_OPT_SSL_MODE,
                  &(unsigned){required ? SSL_MODE_VERIFY_IDENTITY : SSL_MODE_PREFERRED});
#endif
}

static struct db *connect_to(const struct config *config, enum db_role role, const char *database,
                             GError **error)
{
    const struct db_account *account = &config->database.accounts[role];
    g_autofree char *password = db_password(account, error);
    if (!password)
        return NULL;

    const char *host = account->host ? account->host : config->database.host;
    struct db *db = g_new0(struct db, 1);
    db->mysql = mysql_init(NULL);
    db->label = g_strdup_printf("database %s on %s", config->database.name, host);
    db->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_statement);
    db->literals = g_string_chunk_new(256);

    // A node must not hang on a silent server. The other roles run statements that take long.
    const unsigned *timeout = &config->database.timeout_seconds;
    mysql_options(db->mysql, MYSQL_OPT_CONNECT_TIMEOUT, timeout);
    mysql_options(db->mysql, MYSQL_OPT_WRITE_TIMEOUT, timeout);
    if (role == DB_NODE)
        mysql_options(db->mysql, MYSQL_OPT_READ_TIMEOUT, timeout);
    // A dump's reader may pause, and a merge's lock lies idle, for longer than the server would
    // wait.
    else
        mysql_options(db->mysql, MYSQL_INIT_COMMAND,
                      "SET SESSION net_write_timeout = 2000000, wait_timeout = 2000000");
    // Otherwise a server could ask a client that runs as root for any of its files.
    mysql_options(db->mysql, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_options(db->mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");

    bool admin = role == DB_ADMIN;
    bool tls = config->database.require_tls && !(admin && strcmp(host, "localhost") == 0);
    set_tls(db->mysql, tls, config->database.tls_ca);
    if (!mysql_real_connect(db->mysql, host, account->user, password, database,
                            config->database.port, config->database.socket,
                            admin ? CLIENT_MULTI_STATEMENTS : 0)) {
        connection_failed(db, error);
    } else if (tls && !mysql_get_ssl_cipher(db->mysql)) {
        failed(db, 0, "TLS is required, but the server offers none", error);
    } else {
        return db;
    }
    db_close(db);
    return NULL;
}

struct db *db_connect(const struct config *config, enum db_role role, GError **error)
{
    return connect_to(config, role, config->database.name, error);
}

struct db *db_log_in(const struct config *config, enum db_role role, GError **error)
{
    return connect_to(config, role, NULL, error);
}

void db_close(struct db *db)
{
    g_hash_table_unref(db->statements);
    mysql_close(db->mysql);
    g_string_chunk_free(db->literals);
    g_free(db->label);
    g_free(db);
}

const char *db_quote(struct db *db, const char *text)
{
    size_t length = strlen(text);
    char *literal = g_malloc0(2 * length + 3);
    literal[0] = '\'';
    literal[1 + mysql_real_escape_string(db->mysql, literal + 1, text, length)] = '\'';
    const char *kept = g_string_chunk_insert_const(db->literals, literal);
    g_free(literal);
    return kept;
}

const char *db_account_name(struct db *db, const char *user, const char *host)
{
    g_autofree char *name = g_strconcat(db_quote(db, user), "@", db_quote(db, host), NULL);
    return g_string_chunk_insert_const(db->literals, name);
}

G_GNUC_PRINTF(2, 0) static bool send_sql(struct db *db, const char *format, va_list arguments)
{
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    return mysql_query(db->mysql, sql) == 0;
}

bool db_run(struct db *db, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int status = send_sql(db, format, arguments) ? 0 : 1;
    va_end(arguments);
    db->rows_changed = mysql_affected_rows(db->mysql);
    while (status == 0)
        status = mysql_next_result(db->mysql);
    return status < 0 || connection_failed(db, error);
}

MYSQL_RES *db_query(struct db *db, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    MYSQL_RES *rows = send_sql(db, format, arguments) ? mysql_store_result(db->mysql) : NULL;
    va_end(arguments);
    if (!rows)
        connection_failed(db, error);
    return rows;
}

bool db_number(struct db *db, double *number, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(MYSQL_RES) rows =
        send_sql(db, format, arguments) ? mysql_store_result(db->mysql) : NULL;
    va_end(arguments);
    if (!rows)
        return connection_failed(db, error);
    MYSQL_ROW row = mysql_fetch_row(rows);
    *number = row && row[0] ? g_ascii_strtod(row[0], NULL) : NAN;
    return true;
}

uint64_t db_rows_changed(const struct db *db)
{
    return db->rows_changed;
}

bool db_stream(struct db *db, const char *sql, bool (*take)(void *, MYSQL_ROW, GError **),
               void *context, GError **error)
{
    g_autoptr(MYSQL_RES) rows =
        mysql_query(db->mysql, sql) == 0 ? mysql_use_result(db->mysql) : NULL;
    for (MYSQL_ROW row; rows && (row = mysql_fetch_row(rows));)
        if (!take(context, row, error))
            return false;
    return mysql_errno(db->mysql) == 0 || connection_failed(db, error);
}

struct db_value db_integer(int64_t value)
{
    return (struct db_value){.type = MYSQL_TYPE_LONGLONG, .integer = value};
}

struct db_value db_unsigned(uint64_t value)
{
    return (struct db_value){MYSQL_TYPE_LONGLONG, .is_unsigned = true, .integer = (int64_t)value};
}

struct db_value db_real(double value)
{
    return (struct db_value){isfinite(value) ? MYSQL_TYPE_DOUBLE : MYSQL_TYPE_NULL, .real = value};
}

struct db_value db_text(const char *text)
{
    if (!text)
        return (struct db_value){.type = MYSQL_TYPE_NULL};
    return (struct db_value){MYSQL_TYPE_STRING, .size = strlen(text), .bytes = text};
}

struct db_value db_bytes(const void *bytes, size_t size)
{
    return (struct db_value){MYSQL_TYPE_BLOB, .size = size, .bytes = bytes};
}

static bool statement_failed(struct db *db, MYSQL_STMT *statement, GError **error)
{
    return failed(db, mysql_stmt_errno(statement), mysql_stmt_error(statement), error);
}

static MYSQL_STMT *prepare(struct db *db, const char *sql, GError **error)
{
    MYSQL_STMT *statement = g_hash_table_lookup(db->statements, sql);
    if (statement)
        return statement;

    statement = mysql_stmt_init(db->mysql);
    if (!statement) {
        connection_failed(db, error);
        return NULL;
    }
    if (mysql_stmt_prepare(statement, sql, strlen(sql)) != 0) {
        statement_failed(db, statement, error);
        mysql_stmt_close(statement);
        return NULL;
    }
    g_hash_table_insert(db->statements, g_strdup(sql), statement);
    return statement;
}

bool db_execute(struct db *db, const char *sql, const struct db_value *values, size_t count,
                GError **error)
{
    MYSQL_STMT *statement = prepare(db, sql, error);
    if (!statement)
        return false;
    g_assert(mysql_stmt_param_count(statement) == count);

    MYSQL_BIND *binds = g_new0(MYSQL_BIND, count);
    for (size_t i = 0; i < count; i++) {
        const struct db_value *value = &values[i];
        bool sized = value->type == MYSQL_TYPE_STRING || value->type == MYSQL_TYPE_BLOB;
        binds[i].buffer_type = value->type;
        binds[i].is_unsigned = (char)value->is_unsigned;
        binds[i].buffer = (void *)(sized ? value->bytes : &value->integer);
        binds[i].buffer_length = value->size;
    }
    bool done = !mysql_stmt_bind_param(statement, binds) && mysql_stmt_execute(statement) == 0;
    g_free(binds);
    return done || statement_failed(db, statement, error);
}
