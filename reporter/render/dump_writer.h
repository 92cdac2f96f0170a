// SPDX-License-Identifier: GPL-2.0-or-later
// workviz's own dump: sacct's rows as CSV, with exact dates and what the summaries add.
#pragma once

#include <stdio.h>

#include "reporter/model/job.h"

void dump_write_header(FILE *out);

// Something still running is written as it stands `now`.
void dump_write_job(const struct job *job, int64_t now, FILE *out);

// A comma, then a CSV field that is empty for NULL or NaN. Numbers read back exactly.
void dump_write_text(const char *text, FILE *out);
void dump_write_number(double value, FILE *out);
