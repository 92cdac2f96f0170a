// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/node_query.h"

#include <inttypes.h>

#include "reporter/model/summary_json.h"
#include "reporter/read/slurm/slurm_sql.h"
#include "reporter/store/migrate.h"
#include "reporter/store/slurm_rights.h"
#include "schema/base/order.h"
#include "schema/base/shorthand.h"

enum { AT_UID, AT_NODE_SECONDS, AT_DETAIL, AT_NODE_LIST };

struct reading {
    struct node_record *record;
    bool sees_energy;
    size_t left_out;
};

// A summary names all of its nodes only if they are few. NULL if they are not.
static char *own_list(const struct summary *summary)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH(const struct node_use, use, summary->node_use)
        if (use->node)
            g_ptr_array_add(names, (char *)use->node);
    if (names->len != summary->nodes)
        return NULL;
    g_ptr_array_sort(names, order_texts);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(",", (char **)names->pdata);
}

static bool take_row(void *context, MYSQL_ROW row, GError **error)
{
    (void)error;
    struct reading *reading = context;
    g_autoptr(Summary) summary = summary_from_json(row[AT_DETAIL]);
    g_autofree char *own = summary && !row[AT_NODE_LIST] ? own_list(summary) : NULL;
    if (!summary || !(own || row[AT_NODE_LIST])) {
        reading->left_out++;
        return true;
    }
    if (row[AT_NODE_SECONDS])
        summary->node_hours = g_ascii_strtod(row[AT_NODE_SECONDS], NULL) / 3600;
    if (!reading->sees_energy)
        summary_forget_energy(summary);
    node_record_add(reading->record, row[AT_UID], own ? own : row[AT_NODE_LIST], summary);
    return true;
}

bool node_record_read(struct node_record *record, struct selection *selection, GError **error)
{
    if (!selection_open(selection, error))
        return false;
    const struct config *config = selection->config;
    if (!viewer_sees_all(selection->filter.viewer) || !store_is_readable(config))
        return FAIL_AS(error, ERROR_DENIED,
                       "nodes are compared over everyone's jobs, which takes the database's read "
                       "password, or the server and the right to see them all");
    g_autoptr(Db) db = store_connect(config, DB_READ, error);
    if (!db)
        return false;
    g_autoptr(SlurmSql) slurm = slurm_sql_open(db, config, NULL);
    g_autofree char *steps = slurm_step_table(config);
    g_autofree char *list = g_strdup_printf(
        "(SELECT nodelist FROM %s s WHERE s.job_db_inx = m.job_db_inx AND s.id_step = m.id_step "
        "AND s.step_het_comp = m.step_het_comp)",
        steps);
    g_autofree char *sql = g_strdup_printf(
        "SELECT uid, node_seconds, detail, %s FROM summary m WHERE cluster = %s AND nodes > 1 AND "
        "id_step >= 0 AND start_time >= %" PRId64 " AND start_time < %" PRId64
        " ORDER BY job_db_inx",
        slurm ? list : "NULL", db_quote(db, config->cluster), selection->period.start,
        selection->period.end);
    struct reading reading = {record, viewer_sees_energy(selection->filter.viewer), 0};
    if (!db_stream(db, sql, take_row, &reading, error))
        return false;
    if (reading.left_out > 0)
        selection_add_note(selection,
                           "Steps left out, as their summary cannot be read or Slurm's list of "
                           "their nodes is not at hand: %zu.",
                           reading.left_out);
    return true;
}
