// SPDX-License-Identifier: GPL-2.0-or-later
// One self-contained HTML page of steps.
#pragma once

#include "reporter/model/job_report.h"
#include "reporter/timeline/profile.h"

// The page of a job, which may be NULL, and of the struct profile, for the caller to free. `bar`
// is HTML to put above it. Fails only if a trace cannot be read.
char *page_html(const struct job_report *job, const GPtrArray *profiles, const char *bar,
                GError **error);
