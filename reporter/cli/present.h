// SPDX-License-Identifier: GPL-2.0-or-later
// How the commands that show steps print them.
#pragma once

#include <stdio.h>

#include "reporter/command/command.h"
#include "reporter/model/job_report.h"
#include "reporter/render/output_file.h"

struct presentation {
    char *format_name;
    enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_PERFETTO } format;
    char *html_path;
    enum output_access html_access;
    const struct job_report *job; // to come before the steps, or NULL
    gboolean brief;
    const char *more; // the command that a brief text ends with, or NULL
    FILE *out;        // NULL for standard output
};

// The options that fill in a zeroed presentation.
GOptionGroup *present_options(struct presentation *presentation);

// If the options are wrong, says so and returns false.
bool present_check(struct presentation *presentation);

// Prints struct profile, with their call sites named, and returns the exit status.
int present_profiles(const struct presentation *presentation, const GPtrArray *profiles);

// The same for struct summary, which it takes out of the array.
int present_summaries(const struct presentation *presentation, GPtrArray *summaries);

// Saves the page, and returns the exit status.
int present_page(const struct presentation *presentation, const char *page);

// Ends a text with where the user's own copy of a job is, if there is one.
void present_own_copy(const struct presentation *presentation, double job_id);

void present_clear(struct presentation *presentation);
typedef struct presentation Presentation;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Presentation, present_clear)
