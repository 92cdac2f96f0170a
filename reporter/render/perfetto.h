// SPDX-License-Identifier: GPL-2.0-or-later
// Events as Chrome's trace JSON, which ui.perfetto.dev opens.
#pragma once

#include <stdio.h>

#include "reporter/timeline/profile.h"

// Writes the traces of the struct profile, a process for each rank, with one in memory at a time.
// Fails before it writes if there are none.
bool perfetto_write(const GPtrArray *profiles, FILE *out, GError **error);
