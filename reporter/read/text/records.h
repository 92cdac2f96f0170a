// SPDX-License-Identifier: GPL-2.0-or-later
// Splits lines into fields. libcsv reads those with quotes; the rest need only be cut.
#pragma once

#include "reporter/read/text/lines.h"

enum { RECORD_MOST_FIELDS = 512 };

struct dialect {
    const char *delimiter;
    bool quoting; // only with a delimiter of one byte
};

struct record {
    size_t line;                      // its first
    size_t count;                     // may pass RECORD_MOST_FIELDS, and then the rest are not kept
    char *fields[RECORD_MOST_FIELDS]; // without the blanks around them
    size_t bytes;
    bool has_nul;
    bool may_be_cut; // it ends the file with no line end, and no quote shows that it is whole
};

typedef struct records Records;

struct records *records_new(struct dialect dialect);
void records_free(struct records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_free)

// The next record that has any text, which holds until the next call. NULL at the end, and with
// `*error` set on a fault.
struct record *records_next(struct records *records, struct lines *lines, GError **error);

// Splits one line. A quote that it leaves open is closed at its end.
struct record *records_split(struct records *records, const char *line);

// The count of fields up to the last that is not empty.
size_t record_filled(const struct record *record);

// Whether it is a markdown fence, or the rule under a table's heading.
bool record_is_markup(const struct record *record);

// A heading in lower case, with only its letters and digits. The caller frees it.
char *heading_key(const char *heading);
