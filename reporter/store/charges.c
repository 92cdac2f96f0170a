// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/charges.h"

#include "reporter/store/summaries.h"
#include "reporter/usage/apportion.h"

static void append_cores(GString *sql, double cores)
{
    if (isnan(cores))
        g_string_append(sql, "NULL");
    else
        g_string_append_printf(sql, "%.0fe0", cores);
}

void charges_fill_views(struct db *db, const struct config *config, GString *sql)
{
    g_autoptr(GString) cores = g_string_new("CASE j.`partition` WHEN NULL THEN NULL");
    g_autoptr(GList) partitions = g_hash_table_get_keys(config->partitions);
    for (const GList *item = partitions; item; item = item->next) {
        g_string_append_printf(cores, " WHEN %s THEN ", db_quote(db, item->data));
        append_cores(cores, config_shape(config, item->data).cores);
    }
    append_cores(g_string_append(cores, " ELSE "), config_shape(config, NULL).cores);

    g_autoptr(GString) launchers = g_string_new(NULL);
    for (const struct launcher_daemon *daemon = launcher_daemons; daemon->name; daemon++)
        g_string_append_printf(launchers, "%s'%s'", launchers->len ? ", " : "", daemon->name);
    g_string_replace(sql, "{launchers}", launchers->str, 0);
    g_string_replace(sql, "{cores}", g_string_append(cores, " END")->str, 0);
}

static bool store_charge(struct db *db, const char *cluster, const struct job *job,
                         const struct job_step *step, GError **error)
{
    const struct db_value values[] = {
        db_real(step->charge.node_seconds), db_text(cluster),
        db_unsigned(job->db_index),         db_integer(step->id),
        db_integer(step->component),
    };
    return db_execute(db,
                      "UPDATE summary SET node_seconds = ? WHERE cluster = ? AND job_db_inx = ? "
                      "AND id_step = ? AND step_het_comp = ?",
                      values, G_N_ELEMENTS(values), error);
}

bool charges_revise(struct db *db, const char *cluster, struct job *jobs, size_t count,
                    GError **error)
{
    g_autoptr(Summaries) stored = summaries_fetch(db, cluster, jobs, count, false, error);
    if (!stored)
        return false;
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(struct charge));
    for (size_t i = 0; i < count; i++) {
        summaries_attach(stored, &jobs[i]);
        for (size_t j = 0; j < jobs[i].step_count; j++)
            g_array_append_val(before, jobs[i].steps[j].charge);
    }
    jobs_charge(jobs, count, time(NULL));

    for (size_t i = 0, at = 0; i < count; i++) {
        for (size_t j = 0; j < jobs[i].step_count; j++) {
            const struct job_step *step = &jobs[i].steps[j];
            const struct charge *old = &g_array_index(before, struct charge, at++);
            bool changed = !old->known || old->node_seconds != step->charge.node_seconds;
            if (step->measured.summarised && step->charge.known && changed &&
                !store_charge(db, cluster, &jobs[i], step, error))
                return false;
        }
    }
    return true;
}
