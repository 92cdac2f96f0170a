// SPDX-License-Identifier: GPL-2.0-or-later
// Gathers the rows of sacct's output, in which each job is followed by its steps, into jobs.
#include "reporter/source/dump/dump_file.h"
#include "reporter/source/dump/dump_values.h"
#include "reporter/source/dump/sacct_row.h"
#include "reporter/source/job_builder.h"

struct reader {
    struct dump_file *dump;
    struct job_builder *builder;
    GHashTable *job_rows;   // the job and run keys of the job rows so far
    GHashTable *lone_steps; // the job keys of steps that had no job row before them
    GString *joined;
    uint64_t job_key; // of the last job row, or lone step
    enum { JOB_OPEN, JOB_SKIPPED, JOB_REPEATED, JOB_ABSENT } job_state;
    int64_t undated_cursor;
};

// Takes the surplus fields for pieces of one text field.
static const char *parse_joined(struct reader *reader, const struct record *record, size_t text,
                                char **fields, struct sacct_row *row)
{
    const struct dump_layout *layout = &reader->dump->layout;
    size_t surplus = record->count - layout->field_count;
    g_string_assign(reader->joined, record->fields[text]);
    for (size_t i = 1; i <= surplus; i++)
        g_string_append(g_string_append(reader->joined, layout->delimiter),
                        record->fields[text + i]);
    for (size_t i = 0; i < layout->field_count; i++)
        fields[i] = i == text ? reader->joined->str : record->fields[i < text ? i : i + surplus];
    return sacct_row_parse(layout, fields, row, &(const char *){NULL});
}

// sacct does not escape its delimiter. A row with too many fields is still clear if there is just
// one text field that could have held them.
static bool parse_record(struct reader *reader, const struct record *record, char **fields,
                         struct sacct_row *row)
{
    const struct dump_layout *layout = &reader->dump->layout;
    if (record_filled(record) <= layout->field_count) {
        const char *what = NULL;
        const char *bad = sacct_row_parse(layout, record->fields, row, &what);
        if (!bad)
            return true;
        if (record->count == layout->field_count) {
            dump_file_reject(reader->dump, record->line, "'%.40s' is not %s", bad, what);
            return false;
        }
    }

    size_t readings = 0;
    size_t text = 0;
    for (size_t i = 0; i < layout->text_count; i++) {
        if (!parse_joined(reader, record, layout->texts[i], fields, row)) {
            readings++;
            text = layout->texts[i];
        }
    }
    if (readings == 1)
        return !parse_joined(reader, record, text, fields, row);
    dump_file_reject(reader->dump, record->line,
                     "%zu fields, not %zu, and it is unclear which holds the delimiter",
                     record->count, layout->field_count);
    return false;
}

static bool start_job(struct reader *reader, struct sacct_row *row, size_t line, GError **error)
{
    reader->job_key = row->job_key;
    reader->job_state = JOB_SKIPPED;
    if (row->never_ran)
        return true;
    if (row->run_key && !g_hash_table_add(reader->job_rows, GSIZE_TO_POINTER(row->run_key))) {
        reader->job_state = JOB_REPEATED;
        reader->dump->repeated_rows++;
        return true;
    }
    if (g_hash_table_contains(reader->lone_steps, GSIZE_TO_POINTER(row->job_key))) {
        reader->job_state = JOB_ABSENT;
        dump_file_reject(reader->dump, line, "job %u comes after its steps; keep sacct's order",
                         row->job.id);
        return true;
    }
    g_hash_table_add(reader->job_rows, GSIZE_TO_POINTER(row->job_key));
    reader->job_state = JOB_OPEN;
    reader->undated_cursor = UNDATED_START;
    row->job.db_index = line;
    row->job.steps_unlisted = !reader->dump->lists_steps;
    return job_builder_start(reader->builder, &row->job, error);
}

// Without dates, steps are laid end to end, as far as their job has room.
static void place_undated(struct reader *reader, struct allocation *step)
{
    int64_t length = step->end - step->start;
    step->start =
        CLAMP(reader->builder->job.allocation.end - length, UNDATED_START, reader->undated_cursor);
    step->end = step->start + length;
    reader->undated_cursor =
        step->end < reader->builder->job.allocation.end ? step->end : UNDATED_START;
}

// A step with no job row, as in a filtered dump, is taken for a job of its own size.
static bool add_lone_step(struct reader *reader, struct sacct_row *row, size_t line, GError **error)
{
    if (row->step.id < 0 ||
        g_hash_table_contains(reader->job_rows, GSIZE_TO_POINTER(row->job_key))) {
        dump_file_reject(reader->dump, line, "a step of job %u that does not follow the job's row",
                         row->job.id);
        return true;
    }
    row->job.db_index = row->job_key;
    reader->job_key = row->job_key;
    reader->job_state = JOB_ABSENT;
    g_hash_table_add(reader->lone_steps, GSIZE_TO_POINTER(row->job_key));
    if (!job_builder_start(reader->builder, &row->job, error))
        return false;
    job_builder_add(reader->builder, &row->step);
    return true;
}

static bool add_step(struct reader *reader, struct sacct_row *row, size_t line, GError **error)
{
    if (row->job_key != reader->job_key || reader->job_state == JOB_ABSENT)
        return row->never_ran || add_lone_step(reader, row, line, error);
    reader->dump->repeated_rows += reader->job_state == JOB_REPEATED;
    if (reader->job_state != JOB_OPEN || row->never_ran)
        return true;
    if (row->step.id >= 0 && row->step.allocation.start == UNDATED_START)
        place_undated(reader, &row->step.allocation);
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
    bool follows_its_kind = reader->job_state == (row->is_step ? JOB_ABSENT : JOB_OPEN);
    if (!builder->open || !builder->job.user || row->job.user || row->job.id != builder->job.id ||
        row->job.id == 0 || row->job_key != reader->job_key || !follows_its_kind)
        return true;
    return FAIL(
        error,
        "%s:%zu: job %u and its step have the same id; a spreadsheet must keep JobID as text",
        lines_path(reader->dump->lines), line, row->job.id);
}

bool dump_file_read_jobs(struct dump_file *dump, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_auto(JobBuilder) builder = job_builder_new(dump->handlers.jobs);
    g_autoptr(GHashTable) job_rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lone_steps = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) joined = g_string_new(NULL);
    struct reader reader = {dump, &builder, job_rows, lone_steps, joined, .job_state = JOB_ABSENT};

    for (const struct record *record; !fault && (record = dump_file_next(dump, &fault));) {
        char *fields[RECORD_MOST_FIELDS];
        struct sacct_row row;
        if (!parse_record(&reader, record, fields, &row) ||
            !check_ids(&reader, &row, record->line, &fault))
            continue;
        (row.is_step ? add_step : start_job)(&reader, &row, record->line, &fault);
    }
    return fault ? FAIL(error, "%s", fault->message) : job_builder_flush(&builder, error);
}
