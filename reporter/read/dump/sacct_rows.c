// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/dump/sacct_rows.h"

#include "reporter/read/dump/surplus.h"

struct sacct_rows {
    struct dump_file *dump;
    struct surplus *surplus;
    bool after_row; // the last line was a sound row, or more of its last field
    // A row whose lines so far have too few fields.
    GPtrArray *pieces;
    size_t first_line; // 0 if there is no such row
    size_t first_count;
    size_t line_count;
    size_t bytes;
};

struct sacct_rows *sacct_rows_new(struct dump_file *dump)
{
    struct sacct_rows *rows = g_new(struct sacct_rows, 1);
    *rows = (struct sacct_rows){dump, surplus_new(&dump->layout),
                                .pieces = g_ptr_array_new_with_free_func(g_free)};
    return rows;
}

void sacct_rows_free(struct sacct_rows *rows)
{
    surplus_free(rows->surplus);
    g_ptr_array_unref(rows->pieces);
    g_free(rows);
}

static bool parse_record(struct sacct_rows *rows, const struct record *record,
                         struct sacct_row *row)
{
    const struct dump_layout *layout = &rows->dump->layout;
    if (record->count < layout->field_count)
        return false;
    if (record->count == layout->field_count) {
        if ((record->bytes > FIELD_MOST_BYTES &&
             dump_layout_has_long_field(layout, record->fields)) ||
            sacct_row_parse(layout, record->fields, row, &(const char *){NULL}))
            return false;
        surplus_learn(rows->surplus, record->fields, row);
        return true;
    }
    enum fit fit = surplus_fit(rows->surplus, record->fields, record->count, row);
    if (fit == FIT_LIKELY)
        dump_file_warn(rows->dump, record->line,
                       "%zu fields, not %zu; Constraints is taken to hold the delimiter",
                       record->count, layout->field_count);
    return fit != FIT_NONE;
}

static void reject_record(struct sacct_rows *rows, const struct record *record)
{
    struct dump_file *dump = rows->dump;
    const struct dump_layout *layout = &dump->layout;
    const char *fault = NULL;
    if (record->count < layout->field_count) {
        dump_file_reject_short(dump, record->line, record->count);
    } else if (record->count > layout->field_count) {
        dump_file_reject(dump, record->line,
                         "%zu fields, not %zu, and it is unclear which holds the delimiter",
                         record->count, layout->field_count);
    } else if (dump_layout_has_long_field(layout, record->fields)) {
        dump_file_reject(dump, record->line, "a field over the limit of %d bytes",
                         FIELD_MOST_BYTES);
    } else {
        const char *bad = sacct_row_parse(layout, record->fields, &(struct sacct_row){0}, &fault);
        dump_file_reject(dump, record->line, "'%.40s' %s", bad, fault);
    }
}

static void start_pieces(struct sacct_rows *rows, const struct record *record)
{
    g_ptr_array_set_size(rows->pieces, 0);
    for (size_t i = 0; i < record->count; i++)
        g_ptr_array_add(rows->pieces, g_strdup(record->fields[i]));
    rows->first_line = record->line;
    rows->first_count = record->count;
    rows->line_count = 1;
    rows->bytes = record->bytes;
}

static void reject_pieces(struct sacct_rows *rows)
{
    if (rows->first_line == 0)
        return;
    dump_file_reject_short(rows->dump, rows->first_line, rows->first_count);
    for (size_t i = 1; i < rows->line_count; i++)
        dump_file_reject(rows->dump, rows->first_line + i, "it is no row, nor the rest of line %zu",
                         rows->first_line);
    rows->first_line = 0;
}

// The rest of a row that is being put together. False until the row is whole.
static bool add_pieces(struct sacct_rows *rows, const struct record *record, struct sacct_row *row)
{
    GPtrArray *pieces = rows->pieces;
    g_autofree char *last = g_ptr_array_steal_index(pieces, pieces->len - 1);
    // Nothing of so long a field is used, so copying it for every line would be in vain.
    g_ptr_array_add(pieces, strnlen(last, FIELD_MOST_BYTES + 1) > FIELD_MOST_BYTES
                                ? g_steal_pointer(&last)
                                : g_strconcat(last, "\n", record->fields[0], NULL));
    for (size_t i = 1; i < record->count; i++)
        g_ptr_array_add(pieces, g_strdup(record->fields[i]));
    rows->line_count++;
    rows->bytes += record->bytes;

    if (pieces->len > RECORD_MOST_FIELDS || rows->bytes > LINE_MOST_BYTES) {
        reject_pieces(rows);
        return false;
    }
    return record->count > 1 && pieces->len >= rows->dump->layout.field_count &&
           surplus_fit(rows->surplus, (char **)pieces->pdata, pieces->len, row) == FIT_CLEAR;
}

static bool has_job_id(const struct dump_layout *layout, const struct record *record)
{
    int place = layout->places[layout_has(layout, COLUMN_JOB) ? COLUMN_JOB : COLUMN_JOB_RAW];
    if (place < 0 || (size_t)place >= record->count || record->count == 1)
        return false;
    const char *id = record->fields[place];
    return g_ascii_isdigit(id[0]) && strchr("._+", id[strspn(id, G_CSET_DIGITS)]);
}

// Where the last column is a user's text, a row has all its fields before that ends.
static bool continues_last_field(const struct sacct_rows *rows, const struct record *record)
{
    const struct dump_layout *layout = &rows->dump->layout;
    return rows->after_row && layout->text_count > 0 && !layout->quoting &&
           layout->texts[layout->text_count - 1].place == layout->field_count - 1 &&
           record->count < layout->field_count && !has_job_id(layout, record);
}

static bool may_end_in_text(const struct dump_layout *layout, const struct record *record)
{
    return layout->text_count > 0 && record->count > layout->texts[0].place &&
           record->count < layout->field_count;
}

// Returns the line of the row that this record ends; 0 if it ends none.
static size_t take_record(struct sacct_rows *rows, const struct record *record,
                          struct sacct_row *row)
{
    const struct dump_layout *layout = &rows->dump->layout;
    if (parse_record(rows, record, row)) {
        reject_pieces(rows);
        return record->line;
    }
    // A row that is cut off must not swallow the next, whatever is wrong with that one.
    if (record->count >= layout->field_count && has_job_id(layout, record))
        reject_pieces(rows);

    if (rows->first_line == 0) {
        if (may_end_in_text(layout, record))
            start_pieces(rows, record);
        else
            reject_record(rows, record);
        return 0;
    }
    if (!add_pieces(rows, record, row))
        return 0;
    size_t line = rows->first_line;
    rows->dump->rows -= rows->line_count - 1;
    rows->first_line = 0;
    return line;
}

size_t sacct_rows_next(struct sacct_rows *rows, struct sacct_row *row, GError **error)
{
    for (const struct record *record; (record = dump_file_next(rows->dump, error));) {
        if (continues_last_field(rows, record)) {
            rows->dump->rows--;
            continue;
        }
        size_t line = take_record(rows, record, row);
        rows->after_row = line > 0;
        if (line > 0)
            return line;
    }
    reject_pieces(rows);
    return 0;
}
