// SPDX-License-Identifier: GPL-2.0-or-later
// Steps that were saved with --format json.
#pragma once

#include "reporter/model/summary.h"
#include "reporter/read/copy/copy.h"

// Adds the struct summary of each chosen step in a file.
bool json_steps_read(const char *path, struct step_choice choice, GPtrArray *summaries,
                     GError **error);
