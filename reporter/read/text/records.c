// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/text/records.h"

#include <csv.h>
#if defined(__SSE2__)
#include <emmintrin.h>
#endif

struct records {
    char *delimiter;
    size_t delimiter_length;
    bool quoting;
    struct csv_parser parser;
    GString *text; // fields that are not in the caller's line, each with its NUL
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
    records->text = g_string_new(NULL);
    csv_init(&records->parser, 0);
    csv_set_delim(&records->parser, (unsigned char)dialect.delimiter[0]);
    csv_set_space_func(&records->parser, is_blank);
    return records;
}

void records_free(struct records *records)
{
    csv_free(&records->parser);
    g_string_free(records->text, true);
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

// Ends a field, and returns its start without blanks.
static inline char *close_field(char *start, char *end)
{
    // As signed bytes, blanks and the bytes of a no-break space are all at most ' '.
    if (G_UNLIKELY(start < end && ((signed char)*start <= ' ' || (signed char)end[-1] <= ' ')))
        return trim(start, end);
    *end = '\0';
    return start;
}

static void add_field(struct record *record, char *start, char *end)
{
    if (record->count < RECORD_MOST_FIELDS)
        record->fields[record->count] = close_field(start, end);
    record->count++;
}

typedef signed char bytes16 __attribute__((vector_size(16)));

// A bit for each byte in which a comparison held.
static inline uint64_t bits_of(bytes16 held)
{
#if defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)held);
#else
    uint64_t bits = 0;
    for (int i = 0; i < 16; i++)
        bits |= (uint64_t)(held[i] & 1) << i;
    return bits;
#endif
}

// Finds the delimiters 64 bytes at a time, as a search for each would mispredict a branch for each.
// The fields must fit the record.
static void cut_short_line(struct record *record, char *line, size_t length, char delimiter)
{
    char **next = record->fields;
    uint64_t blanks = 0;
    *next++ = line;
    for (size_t block = 0; block < length; block += 64) {
        size_t size = MIN(length - block, 64);
        uint64_t found = 0;
        uint64_t low = 0;
#pragma GCC unroll 4
        for (size_t at = 0; at < 64; at += 16) {
            bytes16 bytes;
            memcpy(&bytes, line + block + at, sizeof bytes);
            found |= bits_of(bytes == (signed char)delimiter) << at;
            low |= bits_of(bytes <= ' ') << at;
        }
        blanks |= low & ~found & UINT64_MAX >> (64 - size);
        for (found &= UINT64_MAX >> (64 - size); found; found &= found - 1) {
            char *end = line + block + __builtin_ctzll(found);
            *end = '\0';
            *next++ = end + 1;
        }
    }
    record->count = (size_t)(next - record->fields);
    for (size_t i = 0; blanks && i < record->count; i++)
        record->fields[i] = close_field(
            record->fields[i], i + 1 < record->count ? record->fields[i + 1] - 1 : line + length);
}

// The line must have LINE_PADDING bytes after it.
static void cut(struct records *records, char *line, size_t length)
{
    char *field = line;
    records->record.bytes = length;
    records->record.count = 0;
    if (records->delimiter_length == 1 && length < RECORD_MOST_FIELDS) {
        cut_short_line(&records->record, line, length, records->delimiter[0]);
        return;
    }
    for (char *end; (end = strstr(field, records->delimiter));
         field = end + records->delimiter_length)
        add_field(&records->record, field, end);
    add_field(&records->record, field, line + length);
}

static void on_field(void *text, size_t length, void *data)
{
    struct records *records = data;
    g_string_append_len(records->text, length ? text : "", (gssize)length);
    g_string_append_c(records->text, '\0');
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
    GString *text = records->text;
    size_t size = text->len;
    records->record.bytes = size;
    for (char *field = text->str, *end; field < text->str + size; field = end + 1) {
        end = field + strlen(field);
        add_field(&records->record, field, end);
    }
}

struct record *records_split(struct records *records, const char *line)
{
    size_t length = strlen(line);
    g_string_truncate(records->text, 0);
    if (records->quoting && strchr(line, '"')) {
        parse_quoted(records, line, length);
        collect_quoted(records);
    } else {
        g_string_append_len(g_string_append(records->text, line), (char[LINE_PADDING]){0},
                            LINE_PADDING);
        cut(records, records->text->str, length);
    }
    return &records->record;
}

// A quoted field may hold line ends.
static bool read_quoted(struct records *records, struct lines *lines, char *line, size_t length,
                        GError **error)
{
    g_string_truncate(records->text, 0);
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
        record->may_be_cut = lines_may_be_cut(lines) && length > 0 && line[length - 1] != '"';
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

bool record_is_markup(const struct record *record)
{
    const char *first = record->fields[0];
    if (g_str_has_prefix(first, "```") || g_str_has_prefix(first, "~~~"))
        return true;
    bool ruled = false;
    for (size_t i = 0; i < MIN(record->count, RECORD_MOST_FIELDS); i++) {
        const char *field = record->fields[i];
        if (field[strspn(field, "-=+: ")])
            return false;
        ruled |= strstr(field, "--") || strstr(field, "==");
    }
    return ruled;
}

char *heading_key(const char *heading)
{
    GString *key = g_string_new(NULL);
    for (; *heading; heading++)
        if (g_ascii_isalnum(*heading))
            g_string_append_c(key, g_ascii_tolower(*heading));
    return g_string_free(key, false);
}
