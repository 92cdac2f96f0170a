// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the steps that a user's files hold.
#pragma once

#include "reporter/analysis/portrait.h"
#include "reporter/source/copy.h"

// The struct portrait of each chosen step. `copy` may already know some of the parts.
GPtrArray *portraits_read(const char *const *paths, struct copy *copy, struct step_choice choice,
                          GError **error);
