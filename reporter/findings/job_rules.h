// SPDX-License-Identifier: GPL-2.0-or-later
// Judges a job from its ledger. doc/ledger.md has the rules.
#pragma once

#include "reporter/model/job_report.h"

// Adds one run of a job, and its findings. The application of its largest step may be NULL.
void job_report_add(struct job_report *report, const struct config *config, const struct job *job,
                    const struct job_use *use, const struct application *application);

// Once all are there: gives the verdict, finds the outliers, and puts the findings in order.
void job_report_finish(struct job_report *report, const struct config *config);
