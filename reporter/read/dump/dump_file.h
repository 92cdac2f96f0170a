// SPDX-License-Identifier: GPL-2.0-or-later
// An accounting dump, from SCUA, sacct or workviz, read as a stream.
#pragma once

#include "reporter/model/scua_row.h"
#include "reporter/read/dump/dump_layout.h"

struct dump_file;

struct dump_handlers {
    struct job_sink jobs;                                  // for the dumps of sacct and workviz
    void (*take_row)(void *context, struct scua_row *row); // for SCUA's
    void (*complain)(void *context, const char *message);  // of each row that is rejected
    // What the caller needs and a dump that is joined on does not hold; NULL if nothing.
    const char *(*lacking)(void *context, const struct dump_file *dump);
    void *context;
    struct observer observer; // is warned of what is counted, and may be wrong
    bool wants_incomplete;    // to be told which of SCUA's rows are
};

typedef struct dump_file {
    struct dump_layout layout;
    struct zone_cache zone;
    char *header; // the last that was met
    bool columns_given;
    char *given_delimiter;
    Lines *lines;
    Records *records;
    struct dump_handlers handlers;
    size_t rows;
    size_t rejected_rows;
    size_t joined_headers;
    size_t warnings;
    size_t repeated_rows; // of jobs that the dump has already given
    bool lists_steps;
} DumpFile;

// For `columns` and `delimiter`, see dump_layout_find.
struct dump_file *dump_file_open(const char *path, const char *columns, const char *delimiter,
                                 GError **error);
void dump_file_close(struct dump_file *dump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DumpFile, dump_file_close)

bool dump_file_has_dates(const struct dump_file *dump);

// Fails if the file cannot be read to its end, or has rows and every one is rejected.
bool dump_file_read(struct dump_file *dump, struct dump_handlers handlers, GError **error);

// For the readers of each kind of dump.

// The next record that is no header. A header changes the layout. `error` must not be NULL.
struct record *dump_file_next(struct dump_file *dump, GError **error);

void dump_file_reject(struct dump_file *dump, size_t line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void dump_file_reject_short(struct dump_file *dump, size_t line, size_t count);
void dump_file_warn(struct dump_file *dump, size_t line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool dump_file_read_jobs(struct dump_file *dump, GError **error);
bool dump_file_read_scua(struct dump_file *dump, GError **error);
