// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/roll_pass.h"

#include "reporter/query/merge/merge_job.h"
#include "reporter/query/merge/roll_day.h"
#include "reporter/query/rolled.h"
#include "reporter/store/migrate.h"
#include "schema/base/shorthand.h"

#define CHECKING_US G_USEC_PER_SEC
#define MAKING_US (30L * G_USEC_PER_SEC)

struct pass {
    struct roll_ups ups;
    struct selection *selection;
    struct slurm_sql *sql;
    int64_t until; // no day that ends later is rolled up
    int64_t deadline_us;
    unsigned days_made;
};

// Parts and Slurm's rows of a day's last jobs are still on their way when it ends.
static int64_t end_of_settled_days(const struct config *config)
{
    return day_around(time(NULL) - (int64_t)config->merge.deadline_seconds).start;
}

bool roll_pass_forget(struct db *db, const struct config *config, const GPtrArray *runs,
                      GError **error)
{
    int64_t today = day_around(time(NULL)).start;
    struct period ends = {INT64_MAX, 0};
    EACH_POINTER(const GPtrArray, run, runs) {
        EACH_POINTER(const struct step_parts, step, run) {
            const struct allocation *job = &step->job->allocation;
            if (job->end != 0 && job->end < today)
                ends = (struct period){
                    MIN(ends.start, job->end),
                    MAX(ends.end, text_is(job->state, RESIZING) ? today : job->end + 1)};
        }
    }
    return ends.end == 0 || roll_ups_forget(db, config->cluster, ends, INT64_MAX, error);
}

static const struct roll_span *span_of(const GArray *spans, struct period ends)
{
    EACH(const struct roll_span, span, spans)
        if (span->ends.start == ends.start && span->ends.end == ends.end)
            return span;
    return NULL;
}

static bool keep_day(struct pass *pass, const GArray *spans, struct period day, bool *is_whole,
                     GError **error)
{
    const struct roll_span *span = span_of(spans, day);
    double rows = 0;
    double steps = 0;
    if (!slurm_sql_count_ends(pass->sql, day, &rows, error) ||
        (span && !slurm_sql_count_steps(pass->sql, span->witness, &steps, error)))
        return false;
    if (span ? rows == (double)span->job_rows && steps == (double)span->witness_steps : rows == 0)
        return true;
    bool has_time = g_get_monotonic_time() < pass->deadline_us;
    *is_whole &= has_time;
    pass->days_made += rows > 0 && has_time;
    return roll_ups_forget(pass->ups.db, pass->ups.cluster, day, INT64_MAX, error) &&
           (rows == 0 || !has_time ||
            roll_day(pass->ups, pass->selection,
                     (struct roll_span){.ends = day, .job_rows = (int64_t)rows}, error));
}

static bool keep_month(struct pass *pass, struct period month, GError **error)
{
    bool is_whole = month.end <= pass->until;
    g_autoptr(GArray) before = roll_spans_list(pass->ups, month, error);
    for (int64_t end = MIN(month.end, pass->until); end > month.start;
         end = day_around(end - 1).start)
        if (!before || !keep_day(pass, before, day_around(end - 1), &is_whole, error))
            return false;
    g_autoptr(GArray) after = before ? roll_spans_list(pass->ups, month, error) : NULL;
    return after &&
           (!is_whole || after->len == 0 || span_of(after, month) ||
            roll_month(pass->ups, pass->selection->labeller->catalog, month, after, error));
}

// The latest two months are checked in every pass, and then others from a random one on, for a
// second. A pass that finds work goes on with it.
static bool keep_months(struct pass *pass, int64_t first_end, bool anew, GError **error)
{
    g_autoptr(GArray) months = g_array_new(false, false, sizeof(struct period));
    for (struct period month = month_around(pass->until - 1); month.end > first_end;
         month = month_around(month.start - 1))
        g_array_append_val(months, month);
    int64_t start_us = g_get_monotonic_time();
    pass->deadline_us = anew ? INT64_MAX : start_us + MAKING_US;
    for (guint i = 0, turn = g_random_int(); i < months->len; i++) {
        int64_t now_us = g_get_monotonic_time();
        if (i >= 3 && !anew &&
            now_us > (pass->days_made ? pass->deadline_us : start_us + CHECKING_US))
            break;
        guint index = i < 2 ? i : 2 + (i + turn % (months->len - 2)) % (months->len - 2);
        if (!keep_month(pass, g_array_index(months, struct period, index), error))
            return false;
    }
    return true;
}

bool roll_pass(struct db *db, const struct config *config, bool anew, unsigned *days_made,
               GError **error)
{
    g_autoptr(Db) reader = store_connect(config, DB_READ, error);
    g_autoptr(SlurmSql) sql = reader ? slurm_sql_open(reader, config, anew ? error : NULL) : NULL;
    if (!sql)
        return reader && !anew;
    double first_end = NAN;
    if (!slurm_sql_first_end(sql, &first_end, error))
        return false;
    int64_t until = end_of_settled_days(config);
    bool has_none = !(first_end < (double)until);
    // keep_months looks at none before that.
    struct period gone = {0, anew || has_none ? INT64_MAX : month_around((int64_t)first_end).start};
    if (!roll_ups_forget(db, config->cluster, gone, INT64_MAX, error))
        return false;
    if (has_none)
        return true;
    g_auto(Selection) selection = {.given.config_path = g_strdup(config->path),
                                   .source = SOURCE_SQL};
    if (!selection_check(&selection, error) || !selection_open(&selection, error))
        return false;
    selection.period = PERIOD_ALL;
    g_autofree char *rules = rolled_rules(&selection, sql, error);
    struct pass pass = {{db, config->cluster, rules}, &selection, sql, until, 0, 0};
    bool kept = rules && roll_ups_forget_others(pass.ups, error) &&
                keep_months(&pass, (int64_t)first_end, anew, error);
    *days_made = pass.days_made;
    return kept;
}
