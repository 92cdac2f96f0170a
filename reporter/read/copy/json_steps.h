// SPDX-License-Identifier: GPL-2.0-or-later
// Steps that were saved with --format json.
#pragma once

#include "reporter/read/copy/copy.h"
#include "reporter/timeline/profile.h"

// Adds a struct profile for each chosen step in a file.
bool json_steps_read(const char *path, struct step_choice choice, GPtrArray *profiles,
                     GError **error);
