// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/dump/sacct_row.h"

#include <xxhash.h>

#include "reporter/source/dump/dump_values.h"
#include "reporter/source/slurm/slurm_terms.h"

// Ten years, which keeps every time within the calendar's reach.
#define LONGEST_SECONDS 3.2e8

struct reader {
    const struct dump_layout *layout;
    char *const *fields;
    const char *bad_field;
    const char *expected;
};

static const char *text_of(const struct reader *reader, enum column column)
{
    return layout_field(reader->layout, reader->fields, column);
}

static const char *label_of(const struct reader *reader, enum column column)
{
    const char *text = text_of(reader, column);
    return text_or_null(layout_has(reader->layout, COLUMN_VERSION) ? without_formula_guard(text)
                                                                   : text);
}

static void require(struct reader *reader, bool sound, enum column column, const char *expected)
{
    if (!sound && !reader->bad_field) {
        reader->bad_field = text_of(reader, column);
        reader->expected = expected;
    }
}

static double number_of(struct reader *reader, enum column column, double step)
{
    double value = NAN;
    require(reader, parse_scaled(text_of(reader, column), step, &value) && !(value < 0), column,
            "a number");
    return value;
}

static double count_of(struct reader *reader, enum column column, const char *tres_name)
{
    double count = number_of(reader, column, 1024);
    return isnan(count) ? named_tres_count(text_of(reader, COLUMN_TRES), tres_name) : count;
}

static double duration_of(struct reader *reader, enum column column)
{
    double seconds = NAN;
    require(reader,
            parse_duration(text_of(reader, column), &seconds) && !(seconds > LONGEST_SECONDS),
            column, "a duration");
    return seconds;
}

static int64_t time_of(struct reader *reader, enum column column, int64_t not_before)
{
    int64_t time = 0;
    require(reader, parse_moment(text_of(reader, column), not_before, &time), column,
            "a time such as 2026-11-30T23:00:00");
    return time;
}

// The elapsed time has the last word on length: it is true whatever zone the dates are in.
static void read_times(struct reader *reader, struct allocation *allocation)
{
    int64_t start = time_of(reader, COLUMN_START, 0);
    int64_t end = time_of(reader, COLUMN_END, start);
    double elapsed = round(duration_of(reader, COLUMN_ELAPSED));
    double suspended = fmax(duration_of(reader, COLUMN_SUSPENDED), 0);
    int64_t length = isnan(elapsed) ? 0 : llround(elapsed + suspended);

    if (!layout_has(reader->layout, COLUMN_START))
        start = end ? MAX(end - length, UNDATED_START) : UNDATED_START;
    if (!isnan(elapsed) && end < start + length)
        end = start + length;
    require(reader, start == 0 || (end >= start && (double)(end - start) <= LONGEST_SECONDS),
            COLUMN_END, "an end after the start, which a row with no elapsed time needs");
    allocation->start = start;
    allocation->end = end;
    allocation->suspended_seconds =
        isnan(elapsed) ? suspended : fmax((double)(end - start) - elapsed, 0);
}

static void read_allocation(struct reader *reader, struct allocation *allocation)
{
    const char *frequency = label_of(reader, COLUMN_FREQUENCY);
    const char *state = text_of(reader, COLUMN_STATE);
    require(reader, !state[0] || g_ascii_isalpha(state[0]), COLUMN_STATE, "a state");
    *allocation = (struct allocation){
        .name = label_of(reader, COLUMN_NAME),
        .state = state_word(state),
        .cpu_frequency = g_strcmp0(frequency, "Unknown") ? frequency : NULL,
        .nodes = count_of(reader, COLUMN_NODES, "node"),
        .cpus = count_of(reader, COLUMN_CPUS, "cpu"),
        .gpus = count_of(reader, COLUMN_GPUS, "gres/gpu"),
        .joules = slurm_joules(number_of(reader, COLUMN_ENERGY, 1000)),
    };
    read_times(reader, allocation);
}

static void read_step_id(struct reader *reader, enum column column, const char *text,
                         struct job_step *step)
{
    static const int32_t named[] = {STEP_BATCH, STEP_EXTERN, STEP_INTERACTIVE};
    step->component = NO_COMPONENT;
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        step->id = named[i];
        if (g_ascii_strcasecmp(text, step_label(step->id, NO_COMPONENT).text) == 0)
            return;
    }
    char *end = NULL;
    step->id = (int32_t)(strtoul(text, &end, 10) & INT32_MAX);
    if (*end == '+')
        step->component = (uint32_t)strtoul(end + 1, &end, 10);
    require(reader, end > text && !*end, column, "a job or step id");
}

static uint64_t hash_onto(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static void read_ids(struct reader *reader, struct sacct_row *row)
{
    const struct dump_layout *layout = reader->layout;
    enum column column = layout_has(layout, COLUMN_JOB) ? COLUMN_JOB : COLUMN_JOB_RAW;
    if (!layout_has(layout, column))
        return;
    const char *id = text_of(reader, column);
    const char *dot = strchrnul(id, '.');
    require(reader, g_ascii_isdigit(id[0]) && id[strspn(id, G_CSET_DIGITS)] != ',', column,
            "a job or step id");
    row->job.id = (uint32_t)strtoul(
        layout_has(layout, COLUMN_JOB_RAW) ? text_of(reader, COLUMN_JOB_RAW) : id, NULL, 10);
    row->job_key = XXH3_64bits(id, (size_t)(dot - id));
    row->is_step = *dot;
    if (row->is_step)
        read_step_id(reader, column, dot + 1, &row->step);
    else if (layout_has(layout, COLUMN_START) || layout_has(layout, COLUMN_SUBMIT))
        row->run_key = hash_onto(hash_onto(row->job_key, text_of(reader, COLUMN_START)),
                                 text_of(reader, COLUMN_SUBMIT));
}

const char *sacct_row_parse(const struct dump_layout *layout, char *const *fields,
                            struct sacct_row *row, const char **what)
{
    struct reader reader = {.layout = layout, .fields = fields};
    *row = (struct sacct_row){
        .job =
            {
                .user = label_of(&reader, COLUMN_USER),
                .account = label_of(&reader, COLUMN_ACCOUNT),
                .partition = label_of(&reader, COLUMN_PARTITION),
                .qos = label_of(&reader, COLUMN_QOS),
                .shape = {number_of(&reader, COLUMN_NODE_CORES, 1),
                          number_of(&reader, COLUMN_NODE_GPUS, 1), NAN},
            },
        .step =
            {
                .tasks = number_of(&reader, COLUMN_TASKS, 1024),
                .measured =
                    {
                        .executable = label_of(&reader, COLUMN_EXECUTABLE),
                        .lost_share = number_of(&reader, COLUMN_LOST_SHARE, 1),
                        .joules = number_of(&reader, COLUMN_STEP_JOULES, 1),
                        .node_watts = number_of(&reader, COLUMN_NODE_WATTS, 1),
                        .simulated = number_of(&reader, COLUMN_SIMULATED, 1) == 1,
                    },
            },
    };
    read_ids(&reader, row);
    read_allocation(&reader, &row->job.allocation);
    row->step.allocation = row->job.allocation;
    row->never_ran = row->job.allocation.start == 0 || row->job.allocation.nodes == 0 ||
                     strcmp(text_of(&reader, COLUMN_NODE_LIST), "None assigned") == 0 ||
                     g_strcmp0(row->job.allocation.state, "PENDING") == 0;
    *what = reader.expected;
    return reader.bad_field;
}
