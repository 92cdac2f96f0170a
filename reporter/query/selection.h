// SPDX-License-Identifier: GPL-2.0-or-later
// Which usage is asked about, and where it comes from.
#pragma once

#include "reporter/model/job_index.h"
#include "reporter/read/catalog/code_files.h"
#include "reporter/usage/filter.h"
#include "reporter/usage/labels.h"

enum source { SOURCE_AUTO, SOURCE_SLURMDB, SOURCE_SQL };

// X(member, option, letter, argument, help)
#define SELECTION_OPTIONS(X)                                                                 \
    X(month, "month", 0, "MONTH", "YYYY-MM, last, or this (the default, except for a file)") \
    X(start, "start", 'S', "TIME",                                                           \
      "From YYYY-MM-DD[THH:MM[:SS]], or as in sacct: today, now-7days")                      \
    X(end, "end", 'E', "TIME", "Up to, and not including, this time")                        \
    X(accounts, "account", 'A', "LIST", "Only these accounts and those below them")          \
    X(users, "user", 'u', "LIST", "Only these users")                                        \
    X(partitions, "partition", 'r', "LIST", "Only these partitions")                         \
    X(qos, "qos", 'q', "LIST", "Only these QoS")                                             \
    X(input, "input", 'i', "FILE",                                                           \
      "Read a dump of SCUA's, sacct's or workviz's; - is standard input")                    \
    X(columns, "columns", 0, "LIST", "The dump's columns, where it has no header")           \
    X(delimiter, "delimiter", 0, "TEXT", "The dump's delimiter, where it cannot be found")   \
    X(source, "source", 0, "SOURCE",                                                         \
      "sql, slurmdb, or auto (the default): sql where it is allowed")                        \
    X(config_path, "config", 0, "FILE", "Read this workviz.yaml, not $WORKVIZ_CONF")

// Those that only bear on rows of usage, and not on a dump of jobs.
#define USAGE_OPTIONS(X)                                                                 \
    X(application, "application", 0, "NAME", "Only this application")                    \
    X(unit, "unit", 0, "UNIT", "node-hours (the default), core-, gpu- or billing-hours") \
    X(projects, "projects", 0, "FILE", "A CSV of projects and their research areas")     \
    X(catalog, "catalog", 0, "FILE", "A YAML catalog to try before the built-in one")    \
    X(codes, "codes", 0, "DIR", "SCUA's .code files, in place of the built-in catalog")  \
    X(cores_per_node, "cores-per-node", 0, "N", "For every partition")                   \
    X(gpus_per_node, "gpus-per-node", 0, "N", "For every partition")                     \
    X(max_watts, "max-watts", 0, "N", "A reading above this, for one node, is left out")

// Takes what the roll-ups have of a period, in place of its jobs.
struct rolled_sinks {
    void *context; // NULL to read every job
    // Usage goes to a tally. Its cells are shown to take_cell, and its jobs to any take_job.
    struct tally *tally;
    void (*take_cell)(void *context, const struct cell *cell);
    void (*take_job)(void *context, const struct indexed_job *job);
    // With no tally, this then adds the indexes of those jobs that are to be read in full.
    void (*choose)(void *context, GArray *indexes);
    const char *finding; // a kind that those must have, or NULL
};

typedef struct selection {
    struct {
#define X(member, ...) char *member;
        SELECTION_OPTIONS(X)
        USAGE_OPTIONS(X)
#undef X
        char *omitted_states;
        gboolean anonymise;
    } given;

    // For the command to set.
    const char *viewer; // the user whom the server answers; else NULL
    bool by_month;
    bool by_week;
    unsigned level; // of the tree of accounts, to roll up to; 0 for none
    bool needs_dates;
    bool skips_ledger;
    bool lists_steps;                 // so none may be given the mean of several
    bool keeps_steps_whole;           // each goes to its main program
    bool config_optional;             // as it always is for a file
    bool wants_incomplete;            // to be told which of SCUA's rows lack a field
    struct node_shape fallback_shape; // what is zero here is unknown
    struct code_style code_style;
    enum source source;
    struct observer observer;

    // From selection_check.
    enum unit unit;
    struct node_shape shape; // as given; reading a dump of SCUA's completes it
    struct period period;
    struct filter filter;

    // From selection_open, and from reading.
    struct config *config;
    struct labeller *labeller;
    GPtrArray *notes; // what a reader must know of the rows, a sentence each
    size_t rejected_rows;

    // For one reading.
    struct rolled_sinks rolled;
    struct job_choice choice; // if that is set, only these jobs are read
    size_t rolled_cells;
    size_t stepless_jobs;
    bool shape_unknown;
} Selection;

void selection_clear(struct selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

// Reads what was given.
bool selection_check(struct selection *selection, GError **error);

// Reads the configuration, the catalog, the research areas and the viewer's rights.
bool selection_open(struct selection *selection, GError **error);

// With the catalog that the configuration names, and perhaps its research areas.
struct labeller *labeller_of_site(const struct config *config, bool with_areas, GError **error);

// Which accounts, users and so on, in words; NULL for all. The caller frees it.
char *selection_scope(const struct selection *selection);

void selection_add_note(struct selection *selection, const char *format, ...) G_GNUC_PRINTF(2, 3);

// After reading, says what in the options matched no job. `any` is whether there is a result.
void selection_note_unmatched(struct selection *selection, bool any);

// Tells the observer.
void selection_warn(const struct selection *selection, const char *format, ...) G_GNUC_PRINTF(2, 3);
