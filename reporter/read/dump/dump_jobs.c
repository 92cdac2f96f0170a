// SPDX-License-Identifier: GPL-2.0-or-later
// Gathers the rows of sacct's output, in which each job is followed by its steps, into jobs.
#include "reporter/read/dump/dump_values.h"
#include "reporter/read/dump/job_runs.h"
#include "reporter/read/dump/sacct_rows.h"

enum {
    MOST_GAP_SECONDS = 60,      // between one step and the next
    MOST_OVERRUN_SECONDS = 600, // a step that is being killed outlives its job
};

struct reader {
    struct dump_file *dump;
    struct job_runs *runs;
    struct job_builder *builder; // of the last job row or lone step; NULL if that is left out
    GHashTable *job_rows;        // the job keys of the job rows so far,
    GArray *more_job_rows;       // but for these: most dumps never need them looked up
    GHashTable *lone_steps;      // the job keys of steps that had no job row before them
    uint64_t job_key;            // of the last job row or lone step
    enum { JOB_LISTED, JOB_NEVER_RAN, JOB_ABSENT } job_state;
    bool job_has_no_length;
    struct period last_step;
};

static bool start_job(struct reader *reader, struct sacct_row *row, size_t line, GError **error)
{
    const struct allocation *allocation = &row->job.allocation;
    reader->job_key = row->job_key;
    reader->job_state = JOB_NEVER_RAN;
    reader->builder = NULL;
    if (row->never_ran)
        return true;
    if (g_hash_table_contains(reader->lone_steps, GSIZE_TO_POINTER(row->job_key))) {
        reader->job_state = JOB_ABSENT;
        dump_file_reject(reader->dump, line, "job %u comes after its steps; keep sacct's order",
                         row->job.id);
        return true;
    }
    g_array_append_val(reader->more_job_rows, row->job_key);
    reader->job_state = JOB_LISTED;
    reader->job_has_no_length = allocation->end == allocation->start;
    reader->last_step = (struct period){allocation->start, allocation->start};
    row->job.db_index = line;
    row->job.steps_unlisted = !reader->dump->lists_steps;
    row->is_windowed = allocation->start != UNDATED_START &&
                       !layout_has(&reader->dump->layout, COLUMN_VERSION) &&
                       reader->dump->lists_steps;
    sacct_row_identify(row, &reader->dump->layout);
    return job_runs_start(reader->runs, row, &reader->builder, error);
}

// Without dates, steps are laid end to end, as far as their job has room.
static bool place_undated(void *dump, struct job *job, size_t count, GError **error)
{
    int64_t cursor = UNDATED_START;
    for (size_t i = 0; i < job->step_count; i++) {
        struct allocation *step = &job->steps[i].allocation;
        if (job->steps[i].id < 0 || step->start != UNDATED_START)
            continue;
        int64_t length = step->end - step->start;
        step->start = CLAMP(job->allocation.end - length, UNDATED_START, cursor);
        step->end = step->start + length;
        cursor = step->end < job->allocation.end ? step->end : UNDATED_START;
    }
    struct job_sink sink = ((struct dump_file *)dump)->handlers.jobs;
    return sink.take(sink.context, job, count, error);
}

// A step wholly within the hour that occurs twice is placed by the one before it.
static void place_dated(const struct reader *reader, struct sacct_row *row)
{
    struct allocation *step = &row->step.allocation;
    struct period last = reader->last_step;
    int64_t leeway = step->start < last.end ? sacct_row_leeway(row, &reader->dump->layout) : 0;
    if (step->start < last.start || llabs(step->start + leeway - last.end) <= MOST_GAP_SECONDS) {
        step->start += leeway;
        step->end += leeway;
    }
}

// Slurm can leave a job's row empty though its steps ran, as when slurmdbd was down.
static void fit_job_to(struct reader *reader, const struct allocation *step, size_t line)
{
    struct job *job = &reader->builder->job;
    struct allocation *whole = &job->allocation;
    if (whole->cpus == 0 || (reader->job_has_no_length && whole->cpus < step->cpus))
        whole->cpus = step->cpus;
    int64_t overrun = step->end - whole->end;
    if (reader->job_has_no_length && (overrun > MOST_GAP_SECONDS || whole->end > whole->start))
        whole->end = MAX(whole->end, step->end);
    else if (overrun > MOST_OVERRUN_SECONDS && !text_is(whole->state, RESIZING))
        dump_file_warn(reader->dump, line,
                       "this step ends %" G_GINT64_FORMAT
                       " s after job %u; only the time within the job counts",
                       overrun, job->id);
}

static bool has_had_job_row(struct reader *reader, uint64_t job_key)
{
    for (guint i = 0; i < reader->more_job_rows->len; i++)
        g_hash_table_add(reader->job_rows,
                         GSIZE_TO_POINTER(g_array_index(reader->more_job_rows, uint64_t, i)));
    g_array_set_size(reader->more_job_rows, 0);
    return g_hash_table_contains(reader->job_rows, GSIZE_TO_POINTER(job_key));
}

// A step with no job row, as in a filtered dump, is taken for a job of its own size.
static bool add_lone_step(struct reader *reader, struct sacct_row *row, size_t line, GError **error)
{
    bool follows_its_job = row->job_key == reader->job_key && reader->job_state == JOB_NEVER_RAN;
    if (follows_its_job && row->step.id < 0)
        return true;
    if (row->step.id < 0 || (!follows_its_job && has_had_job_row(reader, row->job_key))) {
        dump_file_reject(reader->dump, line, "a step of job %u that does not follow the job's row",
                         row->job.id);
        return true;
    }
    if (!follows_its_job) {
        reader->job_state = JOB_ABSENT;
        g_hash_table_add(reader->lone_steps, GSIZE_TO_POINTER(row->job_key));
    }
    row->job.db_index = row->job_key;
    reader->job_key = row->job_key;
    sacct_row_identify(row, &reader->dump->layout);
    if (!job_runs_start(reader->runs, row, &reader->builder, error))
        return false;
    if (reader->builder)
        job_builder_add(reader->builder, &row->step);
    return true;
}

static bool add_step(struct reader *reader, struct sacct_row *row, size_t line, GError **error)
{
    struct allocation *step = &row->step.allocation;
    reader->dump->lists_steps = true;
    if (row->job_key != reader->job_key || reader->job_state != JOB_LISTED)
        return row->never_ran || add_lone_step(reader, row, line, error);
    if (!reader->builder || row->never_ran)
        return true;
    if (step->start != UNDATED_START)
        place_dated(reader, row);
    if (row->step.id >= 0)
        reader->last_step = (struct period){step->start, step->end};
    fit_job_to(reader, step, line);
    reader->builder->job.steps_unlisted = false;
    job_builder_add(reader->builder, &row->step);
    return true;
}

// A spreadsheet takes ids for numbers, and writes job 7 and its step 7.0 alike. sacct gives the
// user only on a job's row, so that shows as a row with a user and then one of the same kind with
// none.
static bool check_ids(const struct reader *reader, const struct sacct_row *row, size_t line,
                      GError **error)
{
    const struct job_builder *builder = reader->builder;
    bool follows_its_kind = reader->job_state == (row->is_step ? JOB_ABSENT : JOB_LISTED);
    if (!builder || !builder->job.user || row->job.user || row->job.id != builder->job.id ||
        row->job.id == 0 || row->job_key != reader->job_key || !follows_its_kind ||
        !layout_has(&reader->dump->layout, COLUMN_USER))
        return true;
    return FAIL(
        error,
        "%s:%zu: job %u and its step have the same id; a spreadsheet must keep JobID as text",
        lines_path(reader->dump->lines), line, row->job.id);
}

bool dump_file_read_jobs(struct dump_file *dump, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(SacctRows) rows = sacct_rows_new(dump);
    g_autoptr(JobRuns) runs = job_runs_new((struct job_sink){place_undated, dump});
    g_autoptr(GHashTable) job_rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) more_job_rows = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GHashTable) lone_steps = g_hash_table_new(NULL, NULL);
    struct reader reader = {
        dump, runs, NULL, job_rows, more_job_rows, lone_steps, .job_state = JOB_ABSENT};

    struct sacct_row row;
    size_t joined_headers = 0;
    for (size_t line; !fault && (line = sacct_rows_next(rows, &row, &fault));) {
        if (joined_headers < dump->joined_headers)
            job_runs_next_dump(runs);
        joined_headers = dump->joined_headers;
        if (row.doubt && !row.never_ran)
            dump_file_warn(dump, line, "%s", row.doubt);
        if (check_ids(&reader, &row, line, &fault))
            (row.is_step ? add_step : start_job)(&reader, &row, line, &fault);
    }
    dump->repeated_rows = job_runs_repeats(runs);
    return fault ? FAIL_WITH(error, &fault) : job_runs_finish(runs, error);
}
