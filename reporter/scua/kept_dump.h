// SPDX-License-Identifier: GPL-2.0-or-later
// The dump that `scua -k` keeps: SCUA's columns, then, unless it is to be as SCUA's, the figures
// worked out from each job's allocation, which those columns cannot express.
#pragma once

#include <stdio.h>

#include "reporter/scua/rules.h"

void kept_dump_write_header(const struct scua_rules *rules, FILE *out);
void kept_dump_write_row(const struct scua_row *row, const struct scua_rules *rules, FILE *out);
