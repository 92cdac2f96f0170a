// SPDX-License-Identifier: GPL-2.0-or-later
// The rows of SCUA's dump.
#include "reporter/read/dump/dump_file.h"
#include "reporter/read/dump/dump_values.h"

struct reader {
    struct dump_file *dump;
    char *const *fields;
    const char *unreadable; // the first number that made no sense
};

static const char *text_of(const struct reader *reader, enum column column)
{
    return layout_field(&reader->dump->layout, reader->fields, column);
}

static inline const char *label_of(const struct reader *reader, enum column column)
{
    const char *text = text_of(reader, column);
    return scua_is_missing(text) ? NULL : text;
}

// Words are missing values, as for SCUA. But 1,234 or 12 h was meant as a number.
static double odd_number(struct reader *reader, const char *text)
{
    double value = NAN;
    if (reader->dump->layout.exact_numbers && parse_exact_number(text, &value))
        return value;
    if ((strpbrk(text, G_CSET_DIGITS) || !g_str_is_ascii(text)) && !reader->unreadable)
        reader->unreadable = text;
    return NAN;
}

__attribute__((always_inline)) static inline double number_of(struct reader *reader,
                                                              enum column column)
{
    double value = NAN;
    const char *text = text_of(reader, column);
    return G_LIKELY(parse_number(text, &value)) ? value : odd_number(reader, text);
}

// What `scua -k` adds to SCUA's columns.
static void read_workings(struct reader *reader, struct scua_row *row)
{
    struct usage *usage = &row->usage;
    double step_id = number_of(reader, COLUMN_STEP);
    row->worked_out = true;
    usage->step_id = step_id >= 0 && step_id <= INT32_MAX ? (int32_t)step_id : 0;
    usage->name = text_or_null(without_formula_guard(text_of(reader, COLUMN_NAME)));
    usage->executable = text_or_null(without_formula_guard(text_of(reader, COLUMN_EXECUTABLE)));
    usage->user = text_or_null(without_formula_guard(text_of(reader, COLUMN_USER)));
    usage->account = text_or_null(without_formula_guard(text_of(reader, COLUMN_ACCOUNT)));
    usage->cores = number_of(reader, COLUMN_CPUS);
    usage->whole_nodes = number_of(reader, COLUMN_WHOLE_NODES) != 0;
    usage->amounts[UNIT_NODE] = number_of(reader, COLUMN_NODE_SECONDS);
    usage->amounts[UNIT_CORE] = number_of(reader, COLUMN_CORE_SECONDS);
    usage->amounts[UNIT_GPU] = number_of(reader, COLUMN_GPU_SECONDS);
    usage->joules = number_of(reader, COLUMN_STEP_JOULES);
    usage->node_watts = number_of(reader, COLUMN_NODE_WATTS);
    usage->lost_share = number_of(reader, COLUMN_LOST_SHARE);
    usage->simulated = number_of(reader, COLUMN_SIMULATED) == 1;
    if (isnan(step_id) && text_is(usage->name, OUTSIDE_STEPS)) {
        usage->kind = USAGE_OUTSIDE;
        usage->counted = false;
        usage->name = NULL;
    }
}

static bool lacks_a_field(const struct reader *reader)
{
    for (enum column column = 0; column <= COLUMN_STEP; column++)
        if (layout_has(&reader->dump->layout, column) && column != COLUMN_CPUS &&
            !label_of(reader, column))
            return true;
    return false;
}

static void read_row(struct reader *reader, struct scua_row *row)
{
    const struct dump_layout *layout = &reader->dump->layout;
    // A row of totals or of units has no job id.
    const char *job = text_of(reader, COLUMN_JOB);
    double job_id = 0;
    parse_number(job, &job_id);
    if (!g_ascii_isdigit(job[0]) && layout_has(&reader->dump->layout, COLUMN_JOB))
        reader->unreadable = job;

    struct usage *usage = &row->usage;
    usage->kind = USAGE_STEP;
    usage->counted = true;
    usage->job_id = job_id >= 0 && job_id <= UINT32_MAX ? (uint32_t)job_id : 0;
    usage->name = text_or_null(text_of(reader, COLUMN_NAME));
    usage->user = label_of(reader, COLUMN_USER);
    usage->account = label_of(reader, COLUMN_ACCOUNT);
    usage->state = state_word(text_of(reader, COLUMN_STATE));
    usage->cpu_frequency = label_of(reader, COLUMN_FREQUENCY);
    usage->nodes = number_of(reader, COLUMN_NODES);
    usage->tasks = number_of(reader, COLUMN_TASKS);
    usage->gpus = layout_has(layout, COLUMN_GPUS) ? number_of(reader, COLUMN_GPUS) : NAN;
    usage->seconds = number_of(reader, COLUMN_ELAPSED);
    row->joules = number_of(reader, COLUMN_ENERGY);
    row->decimal_tasks = isnan(usage->tasks) || strchr(text_of(reader, COLUMN_TASKS), '.');
    row->incomplete = reader->dump->handlers.wants_incomplete && lacks_a_field(reader);
    if (layout_has(layout, COLUMN_NODE_SECONDS))
        read_workings(reader, row);
}

static bool check_fields(struct dump_file *dump, const struct record *record)
{
    size_t count = dump->layout.field_count;
    if (record->count < count)
        dump_file_reject_short(dump, record->line, record->count);
    else if (record->count > count && record_filled(record) > count)
        dump_file_reject(dump, record->line,
                         "%zu fields, not %zu; a name that holds the delimiter needs quotes",
                         record->count, count);
    else if (record->bytes > FIELD_MOST_BYTES &&
             dump_layout_has_long_field(&dump->layout, record->fields))
        dump_file_reject(dump, record->line, "a field over the limit of %d bytes",
                         FIELD_MOST_BYTES);
    else
        return true;
    return false;
}

bool dump_file_read_scua(struct dump_file *dump, GError **error)
{
    g_autoptr(GError) fault = NULL;
    struct scua_row row = {.usage = {.component = NO_COMPONENT, .lost_share = NAN}};
    for (const struct record *record; (record = dump_file_next(dump, &fault));) {
        if (!check_fields(dump, record))
            continue;
        struct reader reader = {dump, record->fields, NULL};
        read_row(&reader, &row);
        if (reader.unreadable) {
            dump_file_reject(dump, record->line, "'%.40s' %s", reader.unreadable,
                             number_fault(reader.unreadable, "is not a plain number"));
            continue;
        }
        if (row.usage.nodes < 0 || row.usage.tasks < 0 || row.usage.gpus < 0) {
            dump_file_reject(dump, record->line, "a count is negative");
            continue;
        }
        row.usage.job_number = row.usage.job_id ? row.usage.job_id : record->line << 32;
        dump->handlers.take_row(dump->handlers.context, &row);
    }
    return !fault || FAIL(error, "%s", fault->message);
}
