// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdio.h>

#include "reporter/model/job_report.h"

// The whole job in a few lines: how it ended, the verdict, the ledger as a bar, and what to change.
void job_write_text(const struct job_report *report, FILE *out);

// Its parts, with users' names as they are, for the caller to free. The second and third may be
// NULL.
char *job_text_title(const struct job_report *report);
char *job_text_verdict(const struct job_report *report);
char *job_text_resources(const struct job_report *report);
char *job_text_finding(const struct job_report *report, const struct finding *finding);
