// SPDX-License-Identifier: GPL-2.0-or-later
// A report as tables: for people in markdown, and for programs in CSV and JSON.
#pragma once

#include "reporter/analysis/report.h"
#include "reporter/render/grid.h"

enum section { SECTION_SIZE, SECTION_POWER, SECTION_LOST, SECTION_COST, SECTION_NONE };

// The caller frees each text.
char *report_title(const struct report *report);
char *report_section_title(const struct report *report, guint table, enum section section);
char *report_section_note(const struct report *report, guint table, enum section section);

// Puts the report's unit in for {unit}, {Unit} and {size}.
char *report_words(const struct report *report, const char *pattern);

// NULL for the cost section of a site that gives no rates.
struct grid *report_section_grid(const struct report *report, guint table, enum section section);

void report_write_markdown(const struct report *report, FILE *out);

// One header and every table's rows, with all the figures and no rounding to speak of.
void report_write_csv(const struct report *report, FILE *out);
void report_write_json(const struct report *report, FILE *out);
