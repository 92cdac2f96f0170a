// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/recount.h"

#include "reporter/model/summary_json.h"

enum { CLUSTER, INDEX, STEP, COMPONENT, JOB, DETAIL };

static bool recount(struct db *db, MYSQL_ROW row, GError **error)
{
    g_autoptr(Summary) summary = summary_from_json(row[DETAIL]);
    if (!summary || !(summary->deadlock_seconds > 0))
        return true;
    g_autoptr(json_object) detail = summary_to_json(summary);
    const struct db_value values[] = {
        db_real(summary->lost_seconds),
        db_real(summary->lost_fraction),
        db_real(summary->lost_rank_seconds),
        db_real(summary->lost_share),
        db_text(json_object_to_json_string_ext(detail, JSON_C_TO_STRING_NOSLASHESCAPE)),
        db_text(row[CLUSTER]),
        db_unsigned(g_ascii_strtoull(row[INDEX], NULL, 10)),
        db_integer(g_ascii_strtoll(row[STEP], NULL, 10)),
        db_integer(g_ascii_strtoll(row[COMPONENT], NULL, 10)),
    };
    return db_run(db, error,
                  "INSERT IGNORE INTO digest_due (cluster, job_id, job_db_inx) VALUES (%s, %s, %s)",
                  db_quote(db, row[CLUSTER]), row[JOB], row[INDEX]) &&
           db_execute(db,
                      "UPDATE summary SET lost_seconds = ?, lost_fraction = ?, "
                      "lost_rank_seconds = ?, lost_share = ?, detail = ? WHERE cluster = ? AND "
                      "job_db_inx = ? AND id_step = ? AND step_het_comp = ?",
                      values, G_N_ELEMENTS(values), error);
}

bool recount_deadlocks(struct db *db, GError **error)
{
    g_autoptr(MYSQL_RES) rows =
        db_query(db, error,
                 "SELECT cluster, job_db_inx, id_step, step_het_comp, job_id, detail FROM summary "
                 "WHERE status = 'complete' AND detail LIKE '%%before the ranks were ended%%'");
    for (MYSQL_ROW row; rows && (row = mysql_fetch_row(rows));)
        if (!recount(db, row, error))
            return false;
    return rows != NULL;
}
