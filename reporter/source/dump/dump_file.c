// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/dump/dump_file.h"

#include "reporter/source/dump/dump_values.h"

enum { PROGRESS_ROWS = 1 << 16, PREVIEW_LINES = 1000 };

static bool previews_a_step(struct dump_file *dump)
{
    g_auto(GStrv) preview = lines_preview(dump->lines, PREVIEW_LINES);
    int place = MAX(dump->layout.places[COLUMN_JOB], dump->layout.places[COLUMN_JOB_RAW]);
    for (size_t i = dump->layout.header_line; place >= 0 && i < g_strv_length(preview); i++) {
        const struct record *record = records_split(dump->records, preview[i]);
        if (record->count > (size_t)place && strchr(record->fields[place], '.'))
            return true;
    }
    return false;
}

struct dump_file *dump_file_open(const char *path, const char *columns, const char *delimiter,
                                 GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);
    struct dump_layout layout = {0};
    if (!lines || !dump_layout_find(&layout, lines, columns, delimiter, error))
        return NULL;

    struct dump_file *dump = g_new0(struct dump_file, 1);
    dump->layout = layout;
    dump->lines = g_steal_pointer(&lines);
    dump->records = records_new((struct dialect){layout.delimiter, layout.quoting});
    dump->lists_steps = layout_has(&layout, COLUMN_VERSION) || previews_a_step(dump);
    return dump;
}

void dump_file_close(struct dump_file *dump)
{
    lines_close(dump->lines);
    records_free(dump->records);
    g_free(dump);
}

bool dump_file_has_dates(const struct dump_file *dump)
{
    return !dump->layout.of_scua &&
           (layout_has(&dump->layout, COLUMN_START) || layout_has(&dump->layout, COLUMN_END));
}

void dump_file_reject(struct dump_file *dump, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message =
        g_strdup_printf("%s:%zu: row rejected: %s", lines_path(dump->lines), line, cause);
    dump->rejected_rows++;
    dump->handlers.complain(dump->handlers.context, message);
}

static bool has_long_field(const struct dump_layout *layout, const struct record *record)
{
    for (enum column column = 0; record->bytes > FIELD_MOST_BYTES && column < COLUMN_COUNT;
         column++)
        if (column != COLUMN_NODE_LIST &&
            strlen(layout_field(layout, record->fields, column)) > FIELD_MOST_BYTES)
            return true;
    return false;
}

// Where fields are parted by semicolons, 44.493 may well mean 44493.
static const char *ambiguous_number(const struct dump_layout *layout, const struct record *record)
{
    static const enum column counts[] = {COLUMN_ELAPSED, COLUMN_NODES, COLUMN_CPUS,
                                         COLUMN_TASKS,   COLUMN_GPUS,  COLUMN_ENERGY};
    for (size_t i = 0; layout->delimiter[0] == ';' && i < G_N_ELEMENTS(counts); i++) {
        const char *text = layout_field(layout, record->fields, counts[i]);
        size_t whole = strspn(text, G_CSET_DIGITS);
        if (whole <= 3 && text[whole] == '.' && strspn(text + whole + 1, G_CSET_DIGITS) == 3)
            return text;
    }
    return NULL;
}

// Dumps are often joined end to end.
static bool is_another_header(const struct dump_layout *layout, const struct record *record)
{
    enum column column = layout_has(layout, COLUMN_ELAPSED) ? COLUMN_ELAPSED : COLUMN_START;
    const char *text = layout_field(layout, record->fields, column);
    if (G_LIKELY(text[0] <= '9'))
        return false;
    g_autofree char *key = heading_key(text);
    return g_strv_contains((const char *[]){"runtime", "elapsed", "elapsedraw", "start", NULL},
                           key);
}

static bool check_version(struct dump_file *dump, const struct record *record, GError **error)
{
    double version = NAN;
    parse_number(layout_field(&dump->layout, record->fields, COLUMN_VERSION), &version);
    return !(version > DUMP_VERSION) ||
           FAIL(error, "%s:%zu: a dump of version %.0f; this workviz reads up to %d",
                lines_path(dump->lines), record->line, version, DUMP_VERSION);
}

struct record *dump_file_next(struct dump_file *dump, GError **error)
{
    const struct dump_layout *layout = &dump->layout;
    for (struct record *record; (record = records_next(dump->records, dump->lines, error));) {
        bool is_short = record->count < layout->field_count;
        if (record->line <= layout->header_line || (!is_short && is_another_header(layout, record)))
            continue;
        if (++dump->rows % PROGRESS_ROWS == 0)
            dump->handlers.progress(lines_progress(dump->lines));

        if (record->has_nul)
            dump_file_reject(dump, record->line, "it holds a NUL byte");
        else if (is_short || record->count > RECORD_MOST_FIELDS)
            dump_file_reject(dump, record->line,
                             "%zu fields, not %zu; it is cut off, or a name holds a line end",
                             record->count, layout->field_count);
        else if (has_long_field(layout, record))
            dump_file_reject(dump, record->line, "a field over the limit of %d bytes",
                             FIELD_MOST_BYTES);
        else if (ambiguous_number(layout, record))
            dump_file_reject(
                dump, record->line,
                "the point in '%.40s' may separate thousands; save numbers without that",
                ambiguous_number(layout, record));
        else
            return !layout_has(layout, COLUMN_VERSION) || check_version(dump, record, error)
                       ? record
                       : NULL;
    }
    return NULL;
}

bool dump_file_read(struct dump_file *dump, struct dump_handlers handlers, GError **error)
{
    dump->handlers = handlers;
    return (dump->layout.of_scua ? dump_file_read_scua : dump_file_read_jobs)(dump, error) &&
           (dump->rows == 0 || dump->rejected_rows < dump->rows ||
            FAIL(error, "%s: every row was rejected", lines_path(dump->lines)));
}
