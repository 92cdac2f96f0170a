// SPDX-License-Identifier: GPL-2.0-or-later
// What a step's processes used of its nodes, for a terminal.
#pragma once

#include <stdio.h>

#include "reporter/model/summary.h"

// A line each for CPUs and memory, files, GPUs and programs, where they are known and notable.
void use_write_text(const struct summary *summary, FILE *out);

// A table of the least and the most busy nodes, for a step of several.
void use_write_nodes(const struct summary *summary, FILE *out);
