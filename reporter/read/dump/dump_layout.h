// SPDX-License-Identifier: GPL-2.0-or-later
// Finds how an accounting dump is laid out: its delimiter, its header and which column is which.
#pragma once

#include "reporter/model/dump_format.h"
#include "reporter/model/job.h"
#include "reporter/model/period.h"
#include "reporter/read/text/records.h"

// X(identifier, the headings that mean it, best first, in the form that heading_key gives)
#define DUMP_COLUMNS(X)                                  \
    X(JOB, "jobid")                                      \
    X(JOB_RAW, "jobidraw")                               \
    X(CLUSTER, "cluster")                                \
    X(NAME, "jobname exename")                           \
    X(USER, "user uid")                                  \
    X(ACCOUNT, "account")                                \
    X(PARTITION, "partition")                            \
    X(QOS, "qos")                                        \
    X(STATE, "state")                                    \
    X(SUBMIT, "submit")                                  \
    X(ELIGIBLE, "eligible")                              \
    X(BILLING, "billing")                                \
    X(START, "start")                                    \
    X(END, "end")                                        \
    X(ELAPSED, "elapsedraw runtime elapsed")             \
    X(SUSPENDED, "suspended")                            \
    X(NODES, "nnodes nodes allocnodes")                  \
    X(NODE_LIST, "nodelist")                             \
    X(CPUS, "ncpus alloccpus cores")                     \
    X(TASKS, "ntasks")                                   \
    X(GPUS, "ngpus")                                     \
    X(TRES, "alloctres")                                 \
    X(GRES, "allocgres")                                 \
    X(ENERGY, "consumedenergyraw energy consumedenergy") \
    X(FREQUENCY, "reqcpufreq reqcpufreqmax cpufreq")     \
    X(MAX_RSS, "maxrss")                                 \
    X(MEAN_RSS, "meanrss averss")                        \
    X(STEP, "subjobid")                                  \
    X(ASKED_CPUS, "reqcpus")                             \
    X(LIMIT, "timelimit")                                \
    X(LIMIT_MINUTES, "timelimitraw")                     \
    X(ASKED_MEMORY, "reqmem")                            \
    X(CPU_TIME, "totalcpu")                              \
    X(USAGE, "tresusageintot")                           \
    X(VERSION, "dumpversion")                            \
    X(PERIOD_START, "periodstart")                       \
    X(PERIOD_END, "periodend")                           \
    X(NODE_CORES, "nodecores")                           \
    X(NODE_GPUS, "nodegpus")                             \
    X(NODE_MEMORY, "nodememorygib")                      \
    X(RANKS, "ranks")                                    \
    X(PROGRAMS, "programs")                              \
    LEDGER_FIGURES(X)                                    \
    X(EXECUTABLE, "executable")                          \
    X(LOST_SHARE, "lostshare")                           \
    X(STEP_SECONDS, "stepseconds")                       \
    X(STEP_JOULES, "stepjoules")                         \
    X(NODE_WATTS, "nodewatts")                           \
    X(SIMULATED, "simulated")                            \
    X(WHOLE_NODES, "wholenodes")                         \
    X(NODE_SECONDS, "nodeseconds")                       \
    X(CORE_SECONDS, "coreseconds")                       \
    X(GPU_SECONDS, "gpuseconds")

enum column {
#define X(identifier, ...) COLUMN_##identifier,
    DUMP_COLUMNS(X)
#undef X
        COLUMN_COUNT
};

enum { LAYOUT_MOST_TEXTS = 16 };

// A field in which users can write the delimiter, or a line end.
struct free_text {
    size_t place;
    enum text_kind { TEXT_CONSTRAINTS, TEXT_FOLDER, TEXT_COMMAND, TEXT_ANY } kind;
};

struct dump_layout {
    char delimiter[16];
    bool quoting;
    size_t header_line; // 0 if there is none
    size_t field_count;
    int places[COLUMN_COUNT];                  // each column's field; -1 if the dump lacks it
    struct free_text texts[LAYOUT_MOST_TEXTS]; // from left to right
    size_t text_count;
    struct zone_cache *zone; // for its dates; the reader's to set
    bool of_scua;            // rows are steps on their own, not jobs followed by their steps
    bool has_measurements;   // any of the columns from RANKS to SIMULATED
    bool elapsed_by_clock;   // the column is Elapsed, which sacct writes as HH:MM:SS
    bool exact_numbers;      // as workviz writes them, so that 1.234 is no more than it seems
};

// `columns`, separated by commas, and `delimiter` may be NULL, to be found from the first lines.
bool dump_layout_find(struct dump_layout *layout, const struct lines *lines, const char *columns,
                      const char *delimiter, GError **error);

// Whether a line further down is the header of a dump that has been joined on, and if so its
// layout.
bool dump_layout_of_header(struct dump_layout *layout, const char *line, const char *delimiter);

// What a dump must have and this one has not; NULL if nothing.
const char *dump_layout_lacks(const struct dump_layout *layout);

bool dump_layout_has_long_field(const struct dump_layout *layout, char *const *fields);

static inline bool layout_has(const struct dump_layout *layout, enum column column)
{
    return layout->places[column] >= 0;
}

// "" for a column that the dump lacks.
static inline const char *layout_field(const struct dump_layout *layout, char *const *fields,
                                       enum column column)
{
    return layout_has(layout, column) ? fields[layout->places[column]] : "";
}
