// SPDX-License-Identifier: GPL-2.0-or-later
// What the nodes' sensors say of a step, for a person at a terminal.
#pragma once

#include <stdio.h>

#include "reporter/analysis/summary.h"

void readings_write_text(const struct summary *summary, FILE *out);
