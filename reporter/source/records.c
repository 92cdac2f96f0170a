// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/records.h"

#include <csv.h>

struct records {
    char *delimiter;
    size_t delimiter_length;
    bool quoting;
    struct csv_parser parser;
    GString *quoted; // the fields that libcsv has read, each with its NUL
    bool row_ended;
    struct record record;
};

static int is_blank(unsigned char c)
{
    return c == ' ';
}

struct records *records_new(struct dialect dialect)
{
    struct records *records = g_new0(struct records, 1);
    records->delimiter = g_strdup(dialect.delimiter);
    records->delimiter_length = strlen(dialect.delimiter);
    records->quoting = dialect.quoting && records->delimiter_length == 1;
    records->quoted = g_string_new(NULL);
    csv_init(&records->parser, 0);
    csv_set_delim(&records->parser, (unsigned char)dialect.delimiter[0]);
    csv_set_space_func(&records->parser, is_blank);
    return records;
}

void records_free(struct records *records)
{
    csv_free(&records->parser);
    g_string_free(records->quoted, true);
    g_free(records->delimiter);
    g_free(records);
}

// Spreadsheets pad with no-break spaces too.
static size_t blank_at(const char *at)
{
    if (*at == ' ' || *at == '\t')
        return 1;
    return at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
}

static char *trim(char *start, char *end)
{
    while (start < end && blank_at(start))
        start += blank_at(start);
    while (end > start && (blank_at(end - 1) == 1 || (end - start > 1 && blank_at(end - 2) == 2)))
        end -= blank_at(end - 1) == 1 ? 1 : 2;
    *end = '\0';
    return start;
}

static inline void add_field(struct record *record, char *start, char *end)
{
    *end = '\0';
    // As signed bytes, both blanks and the bytes of a no-break space are at most ' '.
    if (G_UNLIKELY(start < end && ((signed char)*start <= ' ' || (signed char)end[-1] <= ' ')))
        start = trim(start, end);
    if (G_LIKELY(record->count < RECORD_MOST_FIELDS))
        record->fields[record->count] = start;
    record->count++;
}

static void cut(struct records *records, char *line, size_t length)
{
    char *end = line + length;
    records->record.bytes = length;
    records->record.count = 0;
    for (char *next; (next = records->delimiter_length == 1
                                 ? memchr(line, records->delimiter[0], (size_t)(end - line))
                                 : strstr(line, records->delimiter));
         line = next + records->delimiter_length)
        add_field(&records->record, line, next);
    add_field(&records->record, line, end);
}

static void on_field(void *text, size_t length, void *data)
{
    struct records *records = data;
    g_string_append_len(records->quoted, length ? text : "", (gssize)length);
    g_string_append_c(records->quoted, '\0');
}

static void on_row_end(int terminator, void *data)
{
    (void)terminator;
    ((struct records *)data)->row_ended = true;
}

static void parse_quoted(struct records *records, const char *line, size_t length)
{
    csv_parse(&records->parser, line, length, on_field, NULL, records);
    records->row_ended = false;
    csv_parse(&records->parser, "\n", 1, on_field, on_row_end, records);
}

static void collect_quoted(struct records *records)
{
    csv_fini(&records->parser, on_field, NULL, records);
    records->record.count = 0;
    GString *text = records->quoted;
    records->record.bytes = text->len;
    for (char *field = text->str, *end; field < text->str + text->len; field = end + 1) {
        end = field + strlen(field);
        add_field(&records->record, field, end);
    }
}

struct record *records_split(struct records *records, char *line)
{
    if (records->quoting && strchr(line, '"')) {
        g_string_truncate(records->quoted, 0);
        parse_quoted(records, line, strlen(line));
        collect_quoted(records);
    } else {
        cut(records, line, strlen(line));
    }
    return &records->record;
}

// A quoted field may hold line ends.
static bool read_quoted(struct records *records, struct lines *lines, char *line, size_t length,
                        GError **error)
{
    g_string_truncate(records->quoted, 0);
    parse_quoted(records, line, length);
    for (size_t total = length; !records->row_ended; total += length + 1) {
        line = total <= LINE_MOST_BYTES ? lines_next(lines, &length, NULL) : NULL;
        if (!line)
            return FAIL(error, "%s:%zu: a quote opens here and never closes", lines_path(lines),
                        records->record.line);
        parse_quoted(records, line, length);
    }
    collect_quoted(records);
    return true;
}

struct record *records_next(struct records *records, struct lines *lines, GError **error)
{
    struct record *record = &records->record;
    size_t length = 0;
    for (char *line; (line = lines_next(lines, &length, error));) {
        record->line = lines_number(lines);
        const char *special = strchrnul(line, records->quoting ? '"' : '\0');
        record->has_nul = *special ? strlen(line) < length : special < line + length;
        if (!*special)
            cut(records, line, length);
        else if (!read_quoted(records, lines, line, length, error))
            return NULL;
        if (record->has_nul || record_filled(record) > 0)
            return record;
    }
    return NULL;
}

size_t record_filled(const struct record *record)
{
    size_t count = record->count;
    while (count > 0 && count <= RECORD_MOST_FIELDS && !record->fields[count - 1][0])
        count--;
    return count;
}

char *heading_key(const char *heading)
{
    GString *key = g_string_new(NULL);
    for (; *heading; heading++)
        if (g_ascii_isalnum(*heading))
            g_string_append_c(key, g_ascii_tolower(*heading));
    return g_string_free(key, false);
}
