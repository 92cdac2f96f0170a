// SPDX-License-Identifier: GPL-2.0-or-later
// What `workviz job` and `workviz show` print of a list of struct profile.
#pragma once

#include <stdio.h>

#include "reporter/model/job_report.h"
#include "reporter/timeline/profile.h"

// `job` may be NULL.
void steps_write_json(const struct job_report *job, const GPtrArray *profiles, FILE *out);
// The figures and texts of that JSON, and the job's ledger: a row for the job, and one for each
// step.
void steps_write_csv(const struct job_report *job, const GPtrArray *profiles, FILE *out);

void steps_write_text(const GPtrArray *profiles, bool brief, FILE *out);
