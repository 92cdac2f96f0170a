// SPDX-License-Identifier: GPL-2.0-or-later
// Events as Chrome's trace JSON, which ui.perfetto.dev opens.
#pragma once

#include <stdio.h>

#include "reporter/analysis/portrait.h"

// Writes the traces of the struct portrait, a process for each rank, with one in memory at a time.
// Fails before it writes if there are none.
bool perfetto_write(const GPtrArray *portraits, FILE *out, GError **error);
