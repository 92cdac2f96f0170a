// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdio.h>

#include "reporter/model/summary.h"

// Writes a step for a person at a terminal.
void summary_write_text(const struct summary *summary, FILE *out);

// The same in a few lines.
void summary_write_brief(const struct summary *summary, FILE *out);
