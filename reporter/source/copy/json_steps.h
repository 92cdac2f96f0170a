// SPDX-License-Identifier: GPL-2.0-or-later
// Steps that were saved with --format json.
#pragma once

#include "reporter/analysis/portrait.h"
#include "reporter/source/copy/copy.h"

// Adds a struct portrait for each chosen step in a file.
bool json_steps_read(const char *path, struct step_choice choice, GPtrArray *portraits,
                     GError **error);
