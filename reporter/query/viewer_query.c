// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/viewer_query.h"

#include "reporter/read/slurm/roles.h"
#include "reporter/read/slurm/slurm_terms.h"
#include "reporter/store/migrate.h"

// Slurm folds names to lower case, unless it is told not to. That must not make two users one.
static char *name_in_slurm(const char *user, uint32_t uid)
{
    g_autofree char *lower = g_ascii_strdown(user, -1);
    uint32_t other = 0;
    return g_strdup(user_id(lower, &other) && other != uid ? user : lower);
}

static bool read_roles(const struct config *config, struct viewer *viewer, bool *is_operator,
                       GError **error)
{
    g_autoptr(Db) db = store_connect(config, DB_READ, error);
    g_autoptr(SlurmSql) sql = db ? slurm_sql_open(db, config, NULL) : NULL;
    g_autoptr(Slurmdb) slurm = db && !sql ? slurmdb_open(config->cluster, error) : NULL;
    const char *names[] = {viewer->user, viewer->slurm_name};
    for (size_t i = text_is(names[0], names[1]); i < G_N_ELEMENTS(names); i++)
        if (sql ? !roles_from_sql(sql, names[i], is_operator, viewer->accounts, error)
                : !slurm ||
                      !roles_from_slurmdb(slurm, names[i], is_operator, viewer->accounts, error))
            return false;
    return true;
}

struct viewer *viewer_read(const struct config *config, const char *user, GError **error)
{
    uint32_t uid = 0;
    if (!user_id(user, &uid)) {
        error_set_as(error, ERROR_UNSUPPORTED, "the server's host does not know the user %s", user);
        return NULL;
    }
    g_autoptr(Viewer) viewer = viewer_new(user, name_in_slurm(user, uid));
    bool is_operator = false;
    if (!read_roles(config, viewer, &is_operator, error))
        return NULL;
    is_operator = is_operator || roles_is_slurms_own(uid);
    g_autoptr(Slurmdb) slurm = is_operator ? NULL : slurmdb_open(config->cluster, NULL);
    viewer->sees_all = is_operator || (slurm && roles_privacy(slurm) == JOBS_PUBLIC);
    viewer->sees_energy = is_operator || config->node.publish_watts;
    return g_steal_pointer(&viewer);
}
