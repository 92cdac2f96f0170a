// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdio.h>

#include "reporter/model/job_report.h"

// The whole job in a few lines: how it ended, the verdict, the ledger as a bar, and what to change.
void job_write_text(const struct job_report *report, FILE *out);
