// SPDX-License-Identifier: GPL-2.0-or-later
// What the nodes' sensors and ports say of a step, for a person at a terminal.
#pragma once

#include <stdio.h>

#include "reporter/model/summary.h"

// A few lines on energy and network.
void readings_write_text(const struct summary *summary, FILE *out);

// A table of the ports, after an empty line; nothing if there are none.
void readings_write_ports(const struct summary *summary, FILE *out);

// As in "simulated rapl: processors and memory only". `covers` may be NULL. The caller frees it.
char *readings_source_text(const char *source, const char *covers, bool simulated);
