// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/merge/roll_day.h"

#include "reporter/query/feed.h"
#include "reporter/query/job_list.h"
#include "reporter/usage/apportion.h"
#include "reporter/usage/program_rows.h"
#include "reporter/usage/tally_pack.h"
#include "schema/base/shorthand.h"

// A piece must fit the server's max_allowed_packet, which is 16 MiB by default.
enum { MOST_PIECE_ROWS = 20000, MOST_PIECE_BYTES = 12 * 1024 * 1024 };

// The jobs that started on one day, so far.
struct batch {
    int64_t started_from;
    size_t rows;
    struct tally *tallies[UNIT_COUNT];
    struct job_index *index;
};

struct piece {
    unsigned kind;
    int64_t started_from;
    GBytes *body;
};

struct day {
    struct selection *selection;
    struct roll_span span;
    int64_t witness_start;
    GArray *batches;
    GArray *pieces;
};

static void clear_piece(void *piece)
{
    g_bytes_unref(((struct piece *)piece)->body);
}

static GArray *pieces_new(void)
{
    GArray *pieces = g_array_new(false, false, sizeof(struct piece));
    g_array_set_clear_func(pieces, clear_piece);
    return pieces;
}

static void add_tally(GArray *pieces, enum unit unit, int64_t started_from, struct tally *tally)
{
    g_array_append_val(pieces, ((struct piece){unit, started_from, tally_pack(tally)}));
    tally_free(tally);
}

static void close_batch(struct day *day, guint index)
{
    const struct batch *batch = &g_array_index(day->batches, struct batch, index);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        add_tally(day->pieces, unit, batch->started_from, batch->tallies[unit]);
    struct piece piece = {PIECE_OF_INDEX, batch->started_from, job_index_pack(batch->index)};
    g_array_append_val(day->pieces, piece);
    g_array_remove_index(day->batches, index);
}

static struct batch *batch_for(struct day *day, int64_t start)
{
    struct batch batch = {day_around(MIN(start, day->span.ends.start)).start, .rows = 0};
    for (guint i = 0; i < day->batches->len; i++) {
        struct batch *open = &g_array_index(day->batches, struct batch, i);
        if (open->started_from == batch.started_from && open->rows < MOST_PIECE_ROWS)
            return open;
        if (open->started_from == batch.started_from)
            close_batch(day, i--);
    }
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        batch.tallies[unit] = tally_new(unit, PACKED_FACETS | 1U << FACET_WEEK);
    batch.index = job_index_new();
    return &g_array_index(g_array_append_val(day->batches, batch), struct batch,
                          day->batches->len - 1);
}

// Slurm purges steps by their start or by their end, oldest first.
static void note_witness(struct day *day, const struct job *job)
{
    if (job->step_count > 0 && (!day->span.witness || job->allocation.start < day->witness_start)) {
        day->span.witness = job->db_index;
        day->span.witness_steps = (int64_t)job->step_count;
        day->witness_start = job->allocation.start;
    }
}

static void add_to_index(struct job_index *index, struct selection *selection, struct job *job)
{
    g_autoptr(GString) applications = job_applications(selection->labeller, job);
    g_autoptr(GString) findings = g_string_new(NULL);
    g_autoptr(JobReport) report = job_assess(selection, job, job->allocation.end).report;
    EACH(const struct finding, finding, report->findings)
        words_add(findings, finding->kind);
    struct indexed_job indexed = job_indexed(job, job->allocation.end);
    indexed.wasted_core_seconds = (float)report->ledger.wasted;
    job_index_add(index, indexed,
                  &(struct job_traits){job->user, job->account, job->partition, job->qos,
                                       applications->str, findings->str});
}

static void take_job(void *context, struct job *job)
{
    struct day *day = context;
    int64_t end = job->allocation.end;
    int64_t start = job_life(job, end).start;
    if (job->allocation.start == 0 || job->allocation.nodes == 0)
        return;
    struct batch *batch = batch_for(day, start);
    batch->rows += job->step_count + 1;
    day->span.first_start = MIN(day->span.first_start, start);
    note_witness(day, job);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        apportion(job, &(struct apportion_rules){PERIOD_ALL, end, true, unit, true},
                  (struct usage_sink){usage_splitter_take,
                                      &(struct usage_splitter){day->selection->labeller,
                                                               {tally_add, batch->tallies[unit]}}});
    add_to_index(batch->index, day->selection, job);
}

static bool put(struct roll_ups ups, struct roll_span span, const GArray *pieces, GError **error)
{
    bool done = db_run(ups.db, error, "START TRANSACTION") && roll_span_put(ups, &span, error);
    EACH(const struct piece, piece, pieces)
        done = done &&
               roll_piece_put(ups, &span, piece->kind, piece->started_from, piece->body, error);
    return db_run(ups.db, done ? error : NULL, done ? "COMMIT" : "ROLLBACK") && done;
}

// A warning means that the jobs' figures could be better another time.
static void keep_warning(void *fault, const char *message)
{
    if (!*(GError **)fault)
        error_set_as(fault, ERROR_PASSING, "%s", message);
}

bool roll_day(struct roll_ups ups, struct selection *selection, struct roll_span span,
              GError **error)
{
    g_autoptr(GArray) batches = g_array_new(false, false, sizeof(struct batch));
    g_autoptr(GArray) pieces = pieces_new();
    g_autoptr(GError) fault = NULL;
    span.first_start = span.ends.start;
    struct day day = {selection, span, 0, batches, pieces};
    selection->observer = (struct observer){keep_warning, observer_ignore_progress, &fault};
    selection->choice = job_choice_new();
    g_array_append_val(selection->choice.ends, span.ends);
    bool read = feed_records(selection, (struct feed_sinks){take_job, .context = &day}, error);
    selection->observer.context = NULL;
    while (batches->len > 0)
        close_batch(&day, 0);
    return read && (!fault || FAIL_WITH(error, &fault)) && put(ups, day.span, pieces, error);
}

struct month {
    const struct catalog *catalog;
    enum unit unit;
    int64_t started_from;
    struct tally *tally;
    GArray *pieces;
};

static bool take_day(void *context, GBytes *body)
{
    struct month *month = context;
    if (month->tally &&
        tally_packed_bytes(month->tally) + g_bytes_get_size(body) > MOST_PIECE_BYTES)
        add_tally(month->pieces, month->unit, month->started_from, g_steal_pointer(&month->tally));
    month->tally = month->tally ? month->tally : tally_new(month->unit, PACKED_FACETS);
    return tally_unpack(month->tally, body, (struct cell_sieve){.catalog = month->catalog});
}

static bool add_days(struct roll_ups ups, struct month *month, const GArray *listed,
                     struct period starts, GError **error)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(struct roll_piece));
    EACH(const struct roll_piece, piece, listed)
        if (piece->started_from >= starts.start && piece->started_from < starts.end)
            g_array_append_vals(chosen, piece, 1);
    month->started_from = starts.start;
    bool read = chosen->len == 0 || roll_pieces_read(ups, chosen, take_day, month, error);
    if (month->tally)
        add_tally(month->pieces, month->unit, starts.start, g_steal_pointer(&month->tally));
    return read;
}

bool roll_month(struct roll_ups ups, const struct catalog *catalog, struct period month,
                const GArray *days, GError **error)
{
    struct roll_span span = {.is_month = true, .ends = month, .first_start = month.start};
    EACH(const struct roll_span, day, days)
        span.first_start = MIN(span.first_start, day->first_start);
    g_autoptr(GArray) pieces = pieces_new();
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        g_autoptr(GArray) listed = roll_pieces_list(ups, unit, month, error);
        for (struct period starts = month_around(span.first_start); starts.start < month.end;
             starts = month_around(starts.end))
            if (!listed || !add_days(ups, &(struct month){catalog, unit, .pieces = pieces}, listed,
                                     starts, error))
                return false;
    }
    return put(ups, span, pieces, error);
}
