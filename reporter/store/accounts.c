// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/accounts.h"

#include <unistd.h>

#include "reporter/store/account_lists.h"
#include "reporter/store/password.h"
#include "reporter/store/slurm_rights.h"

// How many characters of each kind a new password has: more are tried while a policy refuses it.
enum { LEAST_EACH = 12, MOST_EACH = 48 };

struct accounts {
    struct db *db;
    const struct config *config;
    GPtrArray *notes;
    struct account_lists lists;
};

G_GNUC_PRINTF(2, 3) static void note(struct accounts *accounts, const char *format, ...)
{
    g_ptr_array_add(accounts->notes, FORMATTED(format));
}

// Only for a user who is new: an old one's password is in use on other hosts.
static bool needs_password(const struct accounts *accounts, const struct db_account *account)
{
    return account->password_file && access(account->password_file, F_OK) != 0 &&
           !account_find(accounts->lists.existing, account->user, NULL);
}

static bool check_settings(const struct accounts *accounts, enum db_role role, GError **error)
{
    const struct config *config = accounts->config;
    const struct db_account *account = &config->database.accounts[role];
    for (enum db_role other = role + 1; other < DB_ROLE_COUNT; other++) {
        const struct db_account *second = &config->database.accounts[other];
        bool same_user = strcmp(account->user, second->user) == 0;
        if (same_user ||
            (account->password_file && !g_strcmp0(account->password_file, second->password_file)))
            return FAIL(error,
                        "%s: database.%s and database.%s have the same %s, which would give each "
                        "the other's rights",
                        config->path, db_role_name(role), db_role_name(other),
                        same_user ? "user" : "password_file");
    }
    if (needs_password(accounts, account))
        return true;
    g_autoptr(GError) fault = NULL;
    g_autofree char *password = db_password(account, &fault);
    if (!password)
        return FAIL_AS(error, error_code(fault), "%s%s", fault->message,
                       account_find(accounts->lists.existing, account->user, NULL)
                           ? "; its account exists, so copy the file from a host that has it"
                           : "");
    return password[0] ||
           FAIL(error, "%s: database.%s.password_file must name a file that holds a password",
                config->path, db_role_name(role));
}

// By the user's name alone, since an account with a narrower host would hide the other's.
static bool check_shared(const struct accounts *accounts, enum db_role role, GError **error)
{
    const struct config *config = accounts->config;
    const struct db_account *account = &config->database.accounts[role];
    for (const struct account *row = accounts->lists.existing; row->user; row++) {
        g_autofree char *other = account_is(row, account->user, NULL)
                                     ? account_other_owner(&accounts->lists, row)
                                     : NULL;
        if (other && !password_is_current(config, role, row->host, row->stored_password))
            return FAIL(error,
                        "%s also uses the account %s, and would be locked out by the password in "
                        "%s; copy its password files, or give this cluster other user names. "
                        "--change-shared changes the password for both",
                        other, account->user, account->password_file);
        if (other && config->database.require_tls && !row->needs_tls)
            return FAIL(error,
                        "%s also uses the account %s, and may be locked out if that needs TLS; "
                        "once it has TLS too, give --change-shared",
                        other, account->user);
    }
    return true;
}

struct accounts *accounts_plan(struct db *db, const struct config *config, bool change_shared,
                               GPtrArray *notes, GError **error)
{
    g_autoptr(Accounts) accounts = g_new(struct accounts, 1);
    *accounts = (struct accounts){db, config, .notes = notes};
    if (!account_lists_read(&accounts->lists, db, config, error))
        return NULL;
    for (enum db_role role = 0; role < DB_ADMIN; role++)
        if (!check_settings(accounts, role, error) ||
            (!change_shared && !check_shared(accounts, role, error)))
            return NULL;
    return g_steal_pointer(&accounts);
}

void accounts_free(struct accounts *accounts)
{
    account_lists_clear(&accounts->lists);
    g_free(accounts);
}

// `verb` is CREATE or ALTER.
static bool set_password(struct db *db, const char *verb, const struct db_account *account,
                         const char *host, GError **error)
{
    g_autofree char *password = db_password(account, error);
    if (!password)
        return false;
    g_autoptr(GError) fault = NULL;
    if (db_run(db, &fault, "%s USER %s IDENTIFIED BY %s", verb,
               db_account_name(db, account->user, host), db_quote(db, password)))
        return true;
    if (error_code(fault) == ERROR_BAD_INPUT)
        return FAIL_AS(error, ERROR_BAD_INPUT, "%s: %s; %s", account->password_file, fault->message,
                       *verb == 'C' ? "delete the file to have one made" : "write another there");
    // This error quotes the statement.
    return error_code(fault) == ERROR_UNSUPPORTED
               ? FAIL(error, "the server does not understand %s USER", verb)
               : FAIL_WITH(error, &fault);
}

// The file comes first, so that no account is ever left with a password that nobody has.
static bool create_with_new_password(struct accounts *accounts, const struct db_account *account,
                                     GError **error)
{
    for (unsigned each = LEAST_EACH; each <= MOST_EACH; each *= 2) {
        g_autoptr(GError) fault = NULL;
        if (!password_invent(account->password_file, each, error))
            return false;
        if (set_password(accounts->db, "CREATE", account, account->from, &fault)) {
            note(accounts, "Wrote a new password to %s.", account->password_file);
            return true;
        }
        if (error_code(fault) != ERROR_BAD_INPUT)
            return FAIL_WITH(error, &fault);
        unlink(account->password_file);
    }
    return FAIL(error, "the server's policy refuses every password tried; write one to %s",
                account->password_file);
}

static bool require_tls(const struct accounts *accounts, const char *user, const char *host,
                        GError **error)
{
    const struct account *known = account_find(accounts->lists.existing, user, host);
    return !accounts->config->database.require_tls || (known && known->needs_tls) ||
           db_run(accounts->db, error, "ALTER USER %s REQUIRE SSL",
                  db_account_name(accounts->db, user, host));
}

static bool make_account(struct accounts *accounts, enum db_role role, GError **error)
{
    const struct db_account *account = &accounts->config->database.accounts[role];
    if (!account_find(accounts->lists.existing, account->user, account->from) &&
        !(needs_password(accounts, account)
              ? create_with_new_password(accounts, account, error)
              : set_password(accounts->db, "CREATE", account, account->from, error)))
        return false;

    for (const struct account *row = accounts->lists.existing; row->user; row++) {
        if (!account_is(row, account->user, NULL))
            continue;
        g_autofree char *other = account_other_owner(&accounts->lists, row);
        // A policy may refuse a password that has been used before, even the present one.
        if ((other || account_is(row, account->user, account->from)) &&
            !password_is_current(accounts->config, role, row->host, row->stored_password) &&
            !set_password(accounts->db, "ALTER", account, row->host, error))
            return false;
    }
    return require_tls(accounts, account->user, account->from, error);
}

bool accounts_make(struct accounts *accounts, GError **error)
{
    for (enum db_role role = 0; role < DB_ADMIN; role++)
        if (!make_account(accounts, role, error))
            return false;
    return true;
}

static char *password_path(const struct db_account *account)
{
    return g_canonicalize_filename(account->password_file, NULL);
}

static bool is_configured(const struct accounts *accounts, const struct account *row)
{
    const struct db_account *all = accounts->config->database.accounts;
    for (enum db_role role = 0; role < DB_ADMIN; role++)
        if (account_is(row, all[role].user, all[role].from))
            return true;
    return false;
}

// Whether a configured account has taken its name or its password file. One that has neither may be
// another workviz.yaml's.
static bool is_replaced(const struct accounts *accounts, const struct account *account)
{
    if (is_configured(accounts, account))
        return false;
    for (enum db_role role = 0; role < DB_ADMIN; role++) {
        const struct db_account *now = &accounts->config->database.accounts[role];
        g_autofree char *path = password_path(now);
        if (account_is(account, now->user, NULL))
            return true;
        for (const struct account *row = accounts->lists.used; row->user; row++)
            if (account_is(row, account->user, account->host) &&
                strcmp(row->owner, accounts->config->cluster) == 0 &&
                strcmp(row->password_file, path) == 0)
                return true;
    }
    return false;
}

static bool revoke_database(const struct accounts *accounts, const struct account *account,
                            GError **error)
{
    struct db *db = accounts->db;
    g_autoptr(MYSQL_RES) tables =
        db_query(db, error,
                 "SELECT REPLACE(table_name, '`', '``') FROM mysql.tables_priv WHERE "
                 "user = %s AND host = %s AND db = %s",
                 db_quote(db, account->user), db_quote(db, account->host),
                 db_quote(db, accounts->config->database.name));
    for (MYSQL_ROW table; tables && (table = mysql_fetch_row(tables));)
        if (!db_run(db, error, "REVOKE ALL ON `%s` FROM %s", table[0],
                    db_account_name(db, account->user, account->host)))
            return false;
    return tables != NULL;
}

static bool retire(struct accounts *accounts, const struct account *account, GError **error)
{
    const char *name = db_account_name(accounts->db, account->user, account->host);
    g_autofree char *other = account_other_owner(&accounts->lists, account);
    if (!other) {
        note(accounts, "Removed the old account %s.", name);
        return db_run(accounts->db, error, "DROP USER %s", name);
    }
    note(accounts, "The account %s stays while %s uses it.", name, other);
    return slurm_rights_revoke(accounts->db, accounts->config, name, error) &&
           (account_other_cluster(&accounts->lists, account) ||
            revoke_database(accounts, account, error));
}

static bool record(struct db *db, const char *cluster, const char *user, const char *host,
                   const char *path, GError **error)
{
    return db_run(db, error,
                  "INSERT INTO cluster_account (cluster, user, host, password_file) "
                  "VALUES (%s, %s, %s, %s)",
                  db_quote(db, cluster), db_quote(db, user), db_quote(db, host),
                  db_quote(db, path));
}

static bool record_used(struct accounts *accounts, GError **error)
{
    struct db *db = accounts->db;
    const struct config *config = accounts->config;
    if (!db_run(db, error, "START TRANSACTION; DELETE FROM cluster_account"))
        return false;
    for (const struct account *row = accounts->lists.used; row->user; row++) {
        // What was only presumed of this cluster is now known.
        bool outdated =
            strcmp(row->owner, config->cluster) == 0 &&
            (!row->password_file[0] || is_configured(accounts, row) || is_replaced(accounts, row));
        if (!outdated && account_find(accounts->lists.existing, row->user, row->host) &&
            !record(db, row->owner, row->user, row->host, row->password_file, error))
            return false;
    }
    for (enum db_role role = 0; role < DB_ADMIN; role++) {
        const struct db_account *account = &config->database.accounts[role];
        g_autofree char *path = password_path(account);
        if (!record(db, config->cluster, account->user, account->from, path, error))
            return false;
    }
    return db_run(db, error, "COMMIT");
}

bool accounts_retire_old(struct accounts *accounts, GError **error)
{
    for (const struct account *row = accounts->lists.granted; row->user; row++) {
        if (strcmp(row->owner, accounts->config->database.name) != 0 ||
            is_configured(accounts, row))
            continue;
        if (is_replaced(accounts, row)) {
            if (!retire(accounts, row, error))
                return false;
        } else if (!account_other_cluster(&accounts->lists, row)) {
            note(accounts, "The account %s also has rights here; if nothing uses it, DROP USER it.",
                 db_account_name(accounts->db, row->user, row->host));
        }
    }
    return record_used(accounts, error);
}
