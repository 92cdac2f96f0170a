// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/model/finding.h"
#include "reporter/model/ledger.h"

// Appends the struct finding of one run of a job.
void job_findings_draw(GArray *findings, const struct config *config, const struct job *job,
                       const struct job_use *use);
