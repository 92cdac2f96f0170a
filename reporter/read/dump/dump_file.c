// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/dump/dump_file.h"

#include "reporter/read/dump/dump_values.h"

enum { PROGRESS_ROWS = 1 << 16, PREVIEW_LINES = 1000, MOST_WARNINGS = 20 };

// Looks at the lines that have not been read, but for the first `skipped`.
static bool previews_a_step(struct dump_file *dump, size_t skipped)
{
    g_auto(GStrv) preview = lines_preview(dump->lines, PREVIEW_LINES);
    int place = MAX(dump->layout.places[COLUMN_JOB], dump->layout.places[COLUMN_JOB_RAW]);
    for (size_t i = skipped, count = g_strv_length(preview); place >= 0 && i < count; i++) {
        const struct record *record = records_split(dump->records, preview[i]);
        if (record->count > (size_t)place && g_ascii_isdigit(record->fields[place][0]) &&
            strchr(record->fields[place], '.'))
            return true;
    }
    return false;
}

static void take_layout(struct dump_file *dump, const struct dump_layout *layout, size_t skipped)
{
    dump->layout = *layout;
    dump->layout.zone = &dump->zone;
    g_clear_pointer(&dump->records, records_free);
    dump->records = records_new((struct dialect){layout->delimiter, layout->quoting});
    dump->lists_steps = layout_has(layout, COLUMN_VERSION) || previews_a_step(dump, skipped);
}

struct dump_file *dump_file_open(const char *path, const char *columns, const char *delimiter,
                                 GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);
    struct dump_layout layout = {0};
    if (!lines || !dump_layout_find(&layout, lines, columns, delimiter, error))
        return NULL;

    struct dump_file *dump = g_new0(struct dump_file, 1);
    dump->lines = g_steal_pointer(&lines);
    dump->columns_given = columns != NULL;
    dump->given_delimiter = g_strdup(delimiter);
    take_layout(dump, &layout, layout.header_line);
    return dump;
}

void dump_file_close(struct dump_file *dump)
{
    lines_close(dump->lines);
    records_free(dump->records);
    g_free(dump->header);
    g_free(dump->given_delimiter);
    g_free(dump);
}

bool dump_file_has_dates(const struct dump_file *dump)
{
    return !dump->layout.of_scua &&
           (layout_has(&dump->layout, COLUMN_START) || layout_has(&dump->layout, COLUMN_END));
}

void dump_file_reject(struct dump_file *dump, size_t line, const char *format, ...)
{
    g_autofree char *cause = FORMATTED(format);
    g_autofree char *message =
        g_strdup_printf("%s:%zu: row rejected: %s", lines_path(dump->lines), line, cause);
    dump->rejected_rows++;
    dump->handlers.complain(dump->handlers.context, message);
}

void dump_file_reject_short(struct dump_file *dump, size_t line, size_t count)
{
    dump_file_reject(dump, line, "%zu fields, not %zu; it is cut off, or a name holds a line end",
                     count, dump->layout.field_count);
}

void dump_file_warn(struct dump_file *dump, size_t line, const char *format, ...)
{
    if (++dump->warnings > MOST_WARNINGS)
        return;
    g_autofree char *cause = FORMATTED(format);
    g_autofree char *message = g_strdup_printf("%s:%zu: %s", lines_path(dump->lines), line, cause);
    dump->handlers.observer.warn(dump->handlers.observer.context, message);
}

// Nearly every row shows at once that it is no header.
static bool is_plain_row(const struct dump_layout *layout, const struct record *record)
{
    enum column column = layout_has(layout, COLUMN_ELAPSED) ? COLUMN_ELAPSED : COLUMN_START;
    if (G_LIKELY(record->count >= layout->field_count &&
                 g_ascii_isdigit(layout_field(layout, record->fields, column)[0])))
        return true;
    for (size_t i = 0; i < MIN(record->count, RECORD_MOST_FIELDS); i++)
        if (g_ascii_isdigit(record->fields[i][0]))
            return true;
    return false;
}

static bool change_layout(struct dump_file *dump, const struct dump_layout *layout, size_t line,
                          GError **error)
{
    const char *path = lines_path(dump->lines);
    if (layout->of_scua != dump->layout.of_scua ||
        layout_has(layout, COLUMN_NODE_SECONDS) != layout_has(&dump->layout, COLUMN_NODE_SECONDS))
        return FAIL(error, "%s:%zu: a dump of another kind starts here; report each by itself",
                    path, line);
    take_layout(dump, layout, 0);
    const char *lacking = dump_layout_lacks(layout);
    if (!lacking)
        lacking = dump->handlers.lacking(dump->handlers.context, dump);
    return !lacking ||
           FAIL(error, "%s:%zu: the dump that starts here needs %s", path, line, lacking);
}

static char *join_fields(const struct dump_file *dump, const struct record *record, size_t first)
{
    GString *line = g_string_new(NULL);
    for (size_t i = first; i < MIN(record->count, RECORD_MOST_FIELDS); i++)
        g_string_append(g_string_append(line, i > first ? dump->layout.delimiter : ""),
                        record->fields[i]);
    return g_string_free(line, false);
}

// The rows after such a header would be read by the one before.
static bool check_no_header_within(const struct dump_file *dump, const struct record *record,
                                   GError **error)
{
    size_t first = record->count;
    while (first > 0 && !g_ascii_isdigit(record->fields[first - 1][0]))
        first--;
    g_autofree char *rest = join_fields(dump, record, first);
    struct dump_layout layout = {0};
    return !dump_layout_of_header(&layout, rest, dump->layout.delimiter) ||
           FAIL(error,
                "%s:%zu: a header starts within this line; the dump before it is cut off, or lacks "
                "its last line end",
                lines_path(dump->lines), record->line);
}

// Dumps are often joined end to end. Once this is true, the record is no more.
static bool take_header(struct dump_file *dump, const struct record *record, GError **error)
{
    g_autofree char *line = join_fields(dump, record, 0);
    if (g_strcmp0(line, dump->header) == 0) {
        dump->joined_headers++;
        return true;
    }
    struct dump_layout layout = {0};
    if (!dump_layout_of_header(&layout, line, dump->given_delimiter))
        return false;
    dump->joined_headers++;
    g_free(dump->header);
    dump->header = g_strdup(line);
    layout.quoting |= dump->layout.quoting && strcmp(layout.delimiter, dump->layout.delimiter) == 0;
    if (!dump->columns_given)
        change_layout(dump, &layout, record->line, error);
    return true;
}

// sacct and workviz end each line. An editor may not, so a field that is plainly whole passes.
static void check_last_field(struct dump_file *dump, const struct record *record)
{
    const struct dump_layout *layout = &dump->layout;
    enum column column = 0;
    while (column < COLUMN_COUNT && layout->places[column] != (int)layout->field_count - 1)
        column++;
    if (column == COLUMN_COUNT || column == COLUMN_VERSION || column == COLUMN_STEP ||
        record->count != layout->field_count)
        return;
    const char *text = layout_field(layout, record->fields, column);
    if (!g_regex_match_simple(column == COLUMN_STATE ? "ED|ING|OUT|FAIL|LINE" : ":\\d\\d:\\d\\d",
                              text, 0, 0))
        dump_file_warn(
            dump, record->line,
            "the last line has no line end, so it may be cut off; '%.40s' is taken as it stands",
            text);
}

static bool check_version(struct dump_file *dump, const struct record *record, GError **error)
{
    double version = NAN;
    parse_number(layout_field(&dump->layout, record->fields, COLUMN_VERSION), &version);
    // A spreadsheet's row of totals adds up the versions too.
    return !(version > DUMP_VERSION) ||
           !g_ascii_isdigit(layout_field(&dump->layout, record->fields, COLUMN_JOB)[0]) ||
           FAIL(error, "%s:%zu: a dump of version %.0f; this workviz reads up to %d",
                lines_path(dump->lines), record->line, version, DUMP_VERSION);
}

static bool check_record(struct dump_file *dump, const struct record *record, GError **error)
{
    if (G_UNLIKELY(record->count != dump->layout.field_count) &&
        !check_no_header_within(dump, record, error))
        return false;
    return !layout_has(&dump->layout, COLUMN_VERSION) || record->count < dump->layout.field_count ||
           check_version(dump, record, error);
}

struct record *dump_file_next(struct dump_file *dump, GError **error)
{
    const struct dump_layout *layout = &dump->layout;
    for (struct record *record;
         !*error && (record = records_next(dump->records, dump->lines, error));) {
        if (record->line <= layout->header_line ||
            (!is_plain_row(layout, record) &&
             (record_is_markup(record) || take_header(dump, record, error))))
            continue;
        if (++dump->rows % PROGRESS_ROWS == 0)
            dump->handlers.observer.progress(dump->handlers.observer.context,
                                             lines_progress(dump->lines));
        if (G_UNLIKELY(record->may_be_cut))
            check_last_field(dump, record);

        if (record->has_nul)
            dump_file_reject(dump, record->line, "it holds a NUL byte");
        else if (record->count > RECORD_MOST_FIELDS)
            dump_file_reject(dump, record->line, "over the limit of %d fields", RECORD_MOST_FIELDS);
        else if (check_record(dump, record, error))
            return record;
    }
    return NULL;
}

bool dump_file_read(struct dump_file *dump, struct dump_handlers handlers, GError **error)
{
    dump->handlers = handlers;
    bool read = (dump->layout.of_scua ? dump_file_read_scua : dump_file_read_jobs)(dump, error);
    if (read && dump->rows == 0)
        dump_file_warn(dump, MAX(lines_number(dump->lines), 1), "the file is empty%s",
                       dump->layout.header_line ? " below its header" : "");
    // Users choose their jobs' names, so one such name must neither stop a report nor hide a job.
    g_autoptr(GError) not_text = NULL;
    if (!lines_check_text(dump->lines, &not_text))
        handlers.observer.warn(handlers.observer.context, not_text->message);
    return read && (dump->rows == 0 || dump->rejected_rows < dump->rows ||
                    FAIL(error, "%s: every row was rejected", lines_path(dump->lines)));
}
