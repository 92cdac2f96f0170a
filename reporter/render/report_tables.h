// SPDX-License-Identifier: GPL-2.0-or-later
// A report as tables: for people as grids, and for programs in CSV and JSON.
#pragma once

#include "reporter/render/grid.h"
#include "reporter/render/links.h"

enum section {
    SECTION_SIZE,
    SECTION_POWER,
    SECTION_LOST,
    SECTION_LEDGER,
    SECTION_COST,
    SECTION_NONE
};

// The caller frees each text.
char *report_title(const struct report *report);
char *grouping_title(const struct grouping *grouping, const char *subject);
char *grouping_name(const struct grouping *grouping, const char *separator);
char *report_section_title(const struct report *report, guint table, enum section section);
char *report_section_note(const struct report *report, guint table, enum section section);

// Puts a unit in for {unit}, {Unit} and {size}.
char *unit_words(enum unit unit, const char *pattern);

// The same in lower case, for the names of columns.
char *unit_name(enum unit unit, const char *pattern);

// NULL for a section of which nothing is known.
struct grid *report_section_grid(const struct report *report, guint table, enum section section,
                                 const struct links *links);

// One header and every table's rows, with all the figures and no rounding to speak of.
void report_write_csv(const struct report *report, FILE *out);
void report_write_json(const struct report *report, FILE *out);
