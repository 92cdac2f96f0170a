// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/slurm_rights.h"

#define ALLOCATION "state, time_start, time_end, time_suspended, nodes_alloc, tres_alloc"

// Other columns hold command lines, comments and paths; other tables, scripts and environments.
static const struct table {
    const char *name; // after the cluster's, if it starts with _
    const char *columns;
} tables[] = {
    {"_job_table",
     "job_db_inx, id_job, id_array_job, id_array_task, het_job_id, het_job_offset, "
     "id_user, id_assoc, id_qos, account, `partition`, job_name, time_submit, time_eligible, "
     "cpus_req, timelimit, " ALLOCATION},
    {"_step_table", "job_db_inx, id_step, step_het_comp, step_name, task_cnt, consumed_energy, "
                    "req_cpufreq, nodelist, user_sec, user_usec, sys_sec, sys_usec, "
                    "tres_usage_in_tot, " ALLOCATION},
    {"_assoc_table", "id_assoc, user, acct, parent_acct, deleted"},
    {"user_table", "name, admin_level, deleted"},
    {"acct_coord_table", "user, acct, deleted"},
    {"qos_table", "id, name, usage_factor"},
    {"tres_table", "id, type, name"},
};

static bool is_clusters_own(const struct table *table)
{
    return table->name[0] == '_';
}

static char *quoted_name(const struct config *config, const struct table *table)
{
    g_autoptr(GString) cluster = g_string_new(is_clusters_own(table) ? config->cluster : "");
    g_string_replace(cluster, "`", "``", 0);
    return g_strdup_printf("`%s`.`%s%s`", config->database.slurm_name, cluster->str, table->name);
}

char *slurm_job_table(const struct config *config)
{
    return quoted_name(config, tables);
}

char *slurm_step_table(const struct config *config)
{
    return quoted_name(config, tables + 1);
}

static bool revoke_table(struct db *db, const char *table, const char *account, GError **error)
{
    g_autoptr(GError) fault = NULL;
    return db_run(db, &fault, "REVOKE ALL ON %s FROM %s", table, account) ||
           error_code(fault) == ERROR_NOT_FOUND || FAIL_WITH(error, &fault);
}

bool slurm_rights_grant(struct db *db, const struct config *config, const char *account,
                        bool *granted, GError **error)
{
    double found = 0;
    if (!db_number(db, &found, error,
                   "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = %s AND "
                   "table_name = CONCAT(%s, '%s')",
                   db_quote(db, config->database.slurm_name), db_quote(db, config->cluster),
                   tables->name))
        return false;
    *granted = found > 0;
    for (size_t i = 0; *granted && i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *name = quoted_name(config, &tables[i]);
        if (!revoke_table(db, name, account, error) ||
            !db_run(db, error, "GRANT SELECT (%s) ON %s TO %s", tables[i].columns, name, account))
            return false;
    }
    return true;
}

bool slurm_rights_revoke(struct db *db, const struct config *config, const char *account,
                         GError **error)
{
    for (const struct table *table = tables; is_clusters_own(table); table++) {
        g_autofree char *name = quoted_name(config, table);
        if (!revoke_table(db, name, account, error))
            return false;
    }
    return true;
}
