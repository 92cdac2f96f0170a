// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/roles.h"

#include "reporter/read/slurm/libslurm.h"
#include "reporter/read/slurm/slurm_sql_private.h"
#include "reporter/read/slurm/slurmdb_private.h"
#include "schema/base/file.h"

enum { CONF_MOST_BYTES = 1024 * 1024 };

static void add_accounts_below(MYSQL_RES *tree, GHashTable *accounts)
{
    for (guint known = 0; known < g_hash_table_size(accounts);) {
        known = g_hash_table_size(accounts);
        mysql_data_seek(tree, 0);
        for (MYSQL_ROW row; (row = mysql_fetch_row(tree));)
            if (g_hash_table_contains(accounts, row[1]))
                g_hash_table_add(accounts, g_strdup(row[0]));
    }
}

bool roles_from_sql(struct slurm_sql *sql, const char *user, bool *is_operator,
                    GHashTable *accounts, GError **error)
{
    const char *database = sql->config->database.slurm_name;
    g_autoptr(MYSQL_RES) roles =
        db_query(sql->db, error,
                 "SELECT admin_level >= %d, acct FROM `%s`.user_table u LEFT JOIN "
                 "`%s`.acct_coord_table c ON c.user = u.name AND c.deleted = 0 "
                 "WHERE u.deleted = 0 AND BINARY u.name = %s",
                 SLURMDB_ADMIN_OPERATOR, database, database, db_quote(sql->db, user));
    for (MYSQL_ROW row; roles && (row = mysql_fetch_row(roles));) {
        *is_operator = row[0][0] == '1';
        if (row[1])
            g_hash_table_add(accounts, g_strdup(row[1]));
    }
    if (!roles || g_hash_table_size(accounts) == 0)
        return roles != NULL;
    g_autoptr(MYSQL_RES) tree =
        db_query(sql->db, error,
                 "SELECT acct, parent_acct FROM %s_assoc_table` WHERE deleted = 0 AND user = ''",
                 sql->prefix);
    if (tree)
        add_accounts_below(tree, accounts);
    return tree != NULL;
}

// slurmdbd's list has the accounts below already.
bool roles_from_slurmdb(struct slurmdb *slurm, const char *user, bool *is_operator,
                        GHashTable *accounts, GError **error)
{
    g_autoptr(SlurmList) names = libslurm_strings(&user, 1);
    libslurm_enter();
    g_autoptr(SlurmList) records = slurmdb_users_get(
        slurm->connection,
        &(slurmdb_user_cond_t){.assoc_cond = &(slurmdb_assoc_cond_t){.user_list = names},
                               .with_coords = 1});
    if (!libslurm_leave(records != NULL, "slurmdbd", error))
        return false;
    g_autoptr(SlurmIterator) each = slurm_list_iterator_create(records);
    const slurmdb_user_rec_t *record = slurm_list_next(each);
    if (!record || strcmp(record->name, user) != 0)
        return true;
    *is_operator = record->admin_level >= SLURMDB_ADMIN_OPERATOR;
    g_autoptr(SlurmIterator) coordinated =
        record->coord_accts ? slurm_list_iterator_create(record->coord_accts) : NULL;
    for (const slurmdb_coord_rec_t *account;
         coordinated && (account = slurm_list_next(coordinated));)
        g_hash_table_add(accounts, g_strdup(account->name));
    return true;
}

bool roles_is_slurms_own(uid_t uid)
{
    return uid == 0 || (libslurm_start(NULL) && uid == slurm_conf.slurm_user_id);
}

// slurmdbd's own word; NULL if it does not give it.
static char *asked_private_data(struct slurmdb *slurm)
{
    G_GNUC_UNUSED g_autoptr(Prompter) prompter = slurmdb_hurry(slurm);
    libslurm_enter();
    g_autoptr(SlurmList) settings = slurm_compat_dbd_settings(slurm->connection);
    libslurm_leave(true, NULL, NULL);
    g_autoptr(SlurmIterator) each = settings ? slurm_list_iterator_create(settings) : NULL;
    for (const struct slurm_setting *setting; each && (setting = slurm_list_next(each));)
        if (g_strcmp0(setting->name, "PrivateData") == 0)
            return g_strdup(setting->value);
    return NULL;
}

// From the slurmdbd.conf beside slurm.conf; NULL if that cannot be read, or includes other files.
static char *filed_private_data(void)
{
    g_autofree char *path = libslurm_conf_path("slurmdbd.conf");
    g_autofree char *text = file_read(path, CONF_MOST_BYTES, NULL, NULL);
    const GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW;
    if (!text || g_regex_match_simple("^\\s*include\\s|\\\\\\s*$", text, flags, 0))
        return NULL;
    return g_strdup(
        g_regex_match_simple("^[^#\\n]*PrivateData\\s*=[^#\\n]*(job|all)", text, flags, 0) ? "jobs"
                                                                                           : "");
}

enum privacy roles_privacy(struct slurmdb *slurm)
{
    g_autofree char *private_data = asked_private_data(slurm);
    if (!private_data)
        private_data = filed_private_data();
    if (slurm_conf.private_data & PRIVATE_DATA_JOBS ||
        (private_data && strstr(private_data, "job")))
        return JOBS_PRIVATE;
    return private_data ? JOBS_PUBLIC : JOBS_PERHAPS_PRIVATE;
}
