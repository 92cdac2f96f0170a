// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/dump/sacct_row.h"

#include <xxhash.h>

#include "reporter/read/dump/dump_values.h"
#include "reporter/read/slurm/slurm_terms.h"

// Ten years, which keeps every time within the calendar's reach.
#define LONGEST_SECONDS 3.2e8

enum { MOST_LIKELY_DAYS = 31 };

struct reader {
    const struct dump_layout *layout;
    char *const *fields;
    const char *bad_field;
    const char *fault;
};

static const char *text_of(const struct reader *reader, enum column column)
{
    return layout_field(reader->layout, reader->fields, column);
}

static inline const char *label_of(const struct reader *reader, enum column column)
{
    const char *text = text_of(reader, column);
    return text_or_null(layout_has(reader->layout, COLUMN_VERSION) ? without_formula_guard(text)
                                                                   : text);
}

static void reject(struct reader *reader, enum column column, const char *fault)
{
    if (!reader->bad_field) {
        reader->bad_field = text_of(reader, column);
        reader->fault = fault;
    }
}

static double odd_number_of(struct reader *reader, enum column column, double step)
{
    double value = NAN;
    const char *text = text_of(reader, column);
    if (parse_scaled(text, step, &value)
            ? value < 0
            : !(reader->layout->exact_numbers && parse_exact_number(text, &value)))
        reject(reader, column, number_fault(text, "is not a number"));
    return value;
}

static inline double number_of(struct reader *reader, enum column column, double step)
{
    double value = NAN;
    return !layout_has(reader->layout, column) || parse_digits(text_of(reader, column), &value)
               ? value
               : odd_number_of(reader, column, step);
}

static inline double count_of(struct reader *reader, enum column column, const char *tres_name)
{
    double count = number_of(reader, column, 1024);
    return isnan(count) ? named_tres_count(text_of(reader, COLUMN_TRES), tres_name) : count;
}

// AllocTRES has GPUs only where the site accounts for them.
static double gpus_of(struct reader *reader)
{
    double gpus = count_of(reader, COLUMN_GPUS, "gres/gpu");
    const char *gres = text_of(reader, COLUMN_GRES);
    if (gpus > 0 || !layout_has(reader->layout, COLUMN_GRES))
        return gpus;
    return gres[0] ? gres_gpu_count(gres) : 0;
}

static double duration_of(struct reader *reader, enum column column, double most)
{
    double seconds = NAN;
    const char *text = text_of(reader, column);
    bool read = !text[0] || parse_duration(text, &seconds) ||
                (reader->layout->exact_numbers && parse_exact_number(text, &seconds));
    if (read && !(seconds > most))
        return seconds;
    reject(reader, column, duration_fault(text));
    return NAN;
}

static inline int64_t time_of(struct reader *reader, enum column column, int64_t not_before)
{
    int64_t time = 0;
    if (layout_has(reader->layout, column) &&
        !parse_moment(reader->layout->zone, text_of(reader, column), not_before, &time))
        reject(reader, column, "is not a time such as 2026-11-30T23:00:00");
    return time;
}

// How much later a text's second meaning is, in the hour that occurs twice; else 0.
static int64_t leeway_of(const struct reader *reader, const char *text)
{
    int64_t first = 0;
    int64_t second = 0;
    parse_moment(reader->layout->zone, text, 0, &first);
    parse_moment(reader->layout->zone, text, first + 1, &second);
    return second - first;
}

int64_t sacct_row_leeway(const struct sacct_row *row, const struct dump_layout *layout)
{
    const struct allocation *allocation = &row->step.allocation;
    int64_t start = 0;
    int64_t end = 0;
    parse_moment(layout->zone, row->start_text, allocation->start + 1, &start);
    parse_moment(layout->zone, row->end_text, allocation->end + 1, &end);
    return start > allocation->start && (end == 0 || end > allocation->end)
               ? start - allocation->start
               : 0;
}

static const char *doubt_about(const struct reader *reader, double elapsed)
{
    if (isnan(elapsed) && leeway_of(reader, text_of(reader, COLUMN_START)) +
                                  leeway_of(reader, text_of(reader, COLUMN_END)) >
                              0)
        return "a time here occurs twice, as the clocks go back; add the column ElapsedRaw to tell "
               "which is meant";
    if (reader->layout->elapsed_by_clock && elapsed > 0 && elapsed <= MOST_LIKELY_DAYS &&
        !strchr(text_of(reader, COLUMN_ELAPSED), ':'))
        return "Elapsed is taken for seconds, but a spreadsheet saves a time in days; keep the "
               "column as text, or use ElapsedRaw";
    return NULL;
}

// The elapsed time has the last word on length: it is true whatever zone the dates are in.
static void read_times(struct reader *reader, struct sacct_row *row)
{
    int64_t start = time_of(reader, COLUMN_START, 0);
    int64_t end = time_of(reader, COLUMN_END, start);
    double elapsed = round(duration_of(reader, COLUMN_ELAPSED, LONGEST_SECONDS));
    double suspended = fmax(duration_of(reader, COLUMN_SUSPENDED, UINT32_MAX), 0);
    if (suspended > LONGEST_SECONDS) { // a Unix time, which leaves sacct's elapsed time wrong
        end = end ? end : MAX((int64_t)suspended, start);
        suspended = suspended_seconds(
            &(struct allocation){.start = start, .end = end, .suspended_seconds = suspended}, end);
        elapsed = NAN;
    }
    int64_t length = isnan(elapsed) ? 0 : llround(elapsed + suspended);
    row->start_text = text_of(reader, COLUMN_START);
    row->end_text = text_of(reader, COLUMN_END);
    row->doubt = doubt_about(reader, elapsed);

    if (!layout_has(reader->layout, COLUMN_START))
        start = end ? MAX(end - length, UNDATED_START) : UNDATED_START;
    else if (!isnan(elapsed) && end - start > length &&
             end - start - length >= leeway_of(reader, row->start_text))
        start += leeway_of(reader, row->start_text);
    if (!isnan(elapsed) && end < start + length)
        end = start + length;
    if (start != 0 && (end < start || (double)(end - start) > LONGEST_SECONDS))
        reject(reader, COLUMN_END,
               "is not an end after the start, which a row with no elapsed time needs");
    row->job.allocation.start = start;
    row->job.allocation.end = end;
    row->job.allocation.suspended_seconds =
        isnan(elapsed) ? suspended : fmax((double)(end - start) - elapsed, 0);
}

static void read_allocation(struct reader *reader, struct allocation *allocation)
{
    const char *frequency = label_of(reader, COLUMN_FREQUENCY);
    const char *state = text_of(reader, COLUMN_STATE);
    if (state[0] && !g_ascii_isalpha(state[0]))
        reject(reader, COLUMN_STATE, "is not a state");
    *allocation = (struct allocation){
        .name = label_of(reader, COLUMN_NAME),
        .state = state_word(state),
        .cpu_frequency = text_is(frequency, "Unknown") ? NULL : frequency,
        .nodes = count_of(reader, COLUMN_NODES, "node"),
        .cpus = count_of(reader, COLUMN_CPUS, "cpu"),
        .gpus = gpus_of(reader),
        .joules = slurm_joules(number_of(reader, COLUMN_ENERGY, 1000)),
    };
}

// sacct writes these with colons, so any other number is a spreadsheet's.
static double clock_time_of(const struct reader *reader, enum column column, struct sacct_row *row)
{
    const char *text = text_of(reader, column);
    double seconds = NAN;
    if (!g_ascii_isdigit(text[0]) ||
        (strchr(text, ':') ? parse_duration(text, &seconds)
                           : reader->layout->exact_numbers && parse_exact_number(text, &seconds)))
        return seconds;
    row->doubt = "TotalCPU or Timelimit is not a time as sacct writes it, and is left out; a "
                 "spreadsheet must keep the column as text";
    return NAN;
}

static void read_request(struct reader *reader, struct sacct_row *row)
{
    struct job *job = &row->job;
    const char *asked = text_of(reader, COLUMN_ASKED_MEMORY);
    double minutes = NAN;
    enum column eligible =
        layout_has(reader->layout, COLUMN_ELIGIBLE) ? COLUMN_ELIGIBLE : COLUMN_SUBMIT;
    if (layout_has(reader->layout, eligible) &&
        !parse_moment(reader->layout->zone, text_of(reader, eligible), 0, &job->eligible))
        job->eligible = 0;
    job->billing = count_of(reader, COLUMN_BILLING, "billing");
    job->asked_cpus = number_of(reader, COLUMN_ASKED_CPUS, 1024);
    job->limit_seconds =
        parse_digits(text_of(reader, COLUMN_LIMIT_MINUTES), &minutes) && minutes > 0
            ? 60 * minutes
            : clock_time_of(reader, COLUMN_LIMIT, row);
    job->allocation.memory_bytes = tres_memory_bytes(text_of(reader, COLUMN_TRES), 0x1p20);
    // AllocTRES lacks memory where Slurm does not hand that out. Before 21.08, ReqMem is for each
    // CPU or node.
    if (!text_of(reader, COLUMN_TRES)[0] && asked[0])
        job->allocation.memory_bytes = memory_bytes(asked, 0x1p20) *
                                       (strchr(asked, 'c') ? job->allocation.cpus : 1) *
                                       (strchr(asked, 'n') ? job->allocation.nodes : 1);
}

// MaxRSS is that of one task.
static void read_usage(const struct reader *reader, struct sacct_row *row)
{
    struct allocation *own = row->is_step ? &row->step.allocation : &row->job.allocation;
    const char *usage = text_of(reader, COLUMN_USAGE);
    allocation_set_cpu(own, clock_time_of(reader, COLUMN_CPU_TIME, row),
                       usage[0] ? tres_cpu_seconds(usage) : NAN);
    if (!row->is_step)
        return;
    own->memory_bytes = tres_memory_bytes(usage, 1);
    if (isnan(own->memory_bytes) && (row->step.tasks == 1 || row->step.id == STEP_BATCH))
        own->memory_bytes = memory_bytes(text_of(reader, COLUMN_MAX_RSS), 1);
}

static void read_measured(struct reader *reader, struct measured *measured)
{
    *measured = (struct measured){
        .executable = label_of(reader, COLUMN_EXECUTABLE),
        .programs = label_of(reader, COLUMN_PROGRAMS),
        .lost_share = number_of(reader, COLUMN_LOST_SHARE, 1),
        .seconds = number_of(reader, COLUMN_STEP_SECONDS, 1),
        .joules = number_of(reader, COLUMN_STEP_JOULES, 1),
        .node_watts = number_of(reader, COLUMN_NODE_WATTS, 1),
        .simulated = number_of(reader, COLUMN_SIMULATED, 1) == 1,
        .ranks = number_of(reader, COLUMN_RANKS, 1),
    };
#define X(name, ...) measured->name = number_of(reader, COLUMN_##name, 1);
    LEDGER_FIGURES(X)
#undef X
}

static void read_step_id(struct reader *reader, enum column column, const char *text,
                         struct job_step *step)
{
    step->component = NO_COMPONENT;
    if (!g_ascii_isdigit(text[0]) && step_id_of_name(text, &step->id))
        return;
    const char *end = text;
    step->id = (int32_t)(read_digits(&end) & INT32_MAX);
    if (end > text && *end == '+') {
        end++;
        step->component = (uint32_t)read_digits(&end);
    }
    if (end == text || *end)
        reject(reader, column, "is not a job or step id");
}

static enum column id_column(const struct dump_layout *layout)
{
    return layout_has(layout, COLUMN_JOB) ? COLUMN_JOB : COLUMN_JOB_RAW;
}

static void read_ids(struct reader *reader, struct sacct_row *row)
{
    enum column column = id_column(reader->layout);
    if (!layout_has(reader->layout, column))
        return;
    const char *id = text_of(reader, column);
    const char *raw = text_of(reader, COLUMN_JOB_RAW);
    const char *rest = id;
    row->job.id = (uint32_t)read_digits(&rest);
    const char *dot = strchrnul(rest, '.');
    if (rest == id || (rest != dot && *rest != '_' && *rest != '+'))
        reject(reader, column, number_fault(id, "is not a job or step id"));
    if (raw[0])
        row->job.id = (uint32_t)read_digits(&raw);
    row->job_key = XXH3_64bits(id, (size_t)(dot - id));
    row->is_step = *dot;
    if (row->is_step)
        read_step_id(reader, column, dot + 1, &row->step);
    else if (*rest)
        row->job.label = id;
}

static uint64_t hash_onto(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static uint16_t trait_of(const char *text)
{
    return text[0] ? (uint16_t)(hash_onto(0, text) % UINT16_MAX + 1) : 0;
}

static bool may_restart(const char *state)
{
    return text_is(state, "REQUEUED") || text_is(state, "PREEMPTED") ||
           text_is(state, "NODE_FAIL") || text_is(state, RESIZING);
}

static bool is_running(const struct reader *reader, const struct sacct_row *row)
{
    const char *state = row->job.allocation.state;
    if (layout_has(reader->layout, COLUMN_END) && !g_ascii_isdigit(row->end_text[0]))
        return true;
    return text_is(state, "RUNNING") || text_is(state, "SUSPENDED");
}

static struct run_identity identify(const struct reader *reader, const struct sacct_row *row)
{
    const struct allocation *allocation = &row->job.allocation;
    int64_t start = layout_has(reader->layout, COLUMN_START) ? allocation->start : 0;
    struct run_identity run = {.traits = {trait_of(text_of(reader, COLUMN_CLUSTER)),
                                          trait_of(text_of(reader, COLUMN_USER)),
                                          start ? 0 : trait_of(text_of(reader, COLUMN_SUBMIT))}};
    int64_t length = allocation->end - allocation->start;
    // Without dates, only their lengths tell a job's runs apart. With them, a run may still end in
    // the second in which it began, and the next begin there.
    if (start)
        run.traits[3] = length > 0 || row->is_running ? 2 : 1;
    else if (!row->is_running)
        run.traits[3] = (uint16_t)(length % UINT16_MAX + 1);
    if (row->job_key && (start || run.traits[2] || !may_restart(allocation->state)))
        run.key = hash_onto((uint64_t)start, text_of(reader, id_column(reader->layout)));
    // sacct gives each row of a resized job the same start.
    if (run.key && text_is(allocation->state, RESIZING))
        run.key ^= (uint64_t)allocation->end;
    return run;
}

void sacct_row_identify(struct sacct_row *row, const struct dump_layout *layout)
{
    const struct reader reader = {layout, .fields = row->fields};
    row->is_running = is_running(&reader, row);
    row->run = identify(&reader, row);
}

const char *sacct_row_parse(const struct dump_layout *layout, char *const *fields,
                            struct sacct_row *row, const char **fault)
{
    struct reader reader = {.layout = layout, .fields = fields};
    *row = (struct sacct_row){
        .job =
            {
                .user = label_of(&reader, COLUMN_USER),
                .account = label_of(&reader, COLUMN_ACCOUNT),
                .partition = label_of(&reader, COLUMN_PARTITION),
                .qos = label_of(&reader, COLUMN_QOS),
                .cluster = label_of(&reader, COLUMN_CLUSTER),
                .billing = NAN,
                .shape = {number_of(&reader, COLUMN_NODE_CORES, 1),
                          number_of(&reader, COLUMN_NODE_GPUS, 1), NAN,
                          number_of(&reader, COLUMN_NODE_MEMORY, 1)},
            },
        .step =
            {
                .node_list = label_of(&reader, COLUMN_NODE_LIST),
                .tasks = number_of(&reader, COLUMN_TASKS, 1024),
                .measured = nothing_measured,
            },
    };
    if (layout->has_measurements)
        read_measured(&reader, &row->step.measured);
    read_ids(&reader, row);
    read_allocation(&reader, &row->job.allocation);
    read_times(&reader, row);
    row->job.covered = (struct period){time_of(&reader, COLUMN_PERIOD_START, 0),
                                       time_of(&reader, COLUMN_PERIOD_END, 0)};
    row->fields = fields;
    row->step.allocation = row->job.allocation;
    if (layout_has(layout, COLUMN_CPU_TIME) || layout_has(layout, COLUMN_USAGE) ||
        layout_has(layout, COLUMN_MAX_RSS))
        read_usage(&reader, row);
    if (!row->is_step)
        read_request(&reader, row);
    row->never_ran = row->job.allocation.start == 0 || row->job.allocation.nodes == 0 ||
                     text_is(text_of(&reader, COLUMN_NODE_LIST), "None assigned") ||
                     text_is(row->job.allocation.state, "PENDING");
    *fault = reader.fault;
    return reader.bad_field;
}
