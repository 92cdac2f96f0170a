// SPDX-License-Identifier: GPL-2.0-or-later
// Merges the steps of a user's own copy.
#pragma once

#include "reporter/read/copy/copy.h"
#include "reporter/timeline/profile.h"

// Adds a struct profile for each chosen struct copied_step, with those of the trace files that are
// its own (`trace_paths` may be NULL). With `detail`, the few steps that lost the most get one.
bool copy_profiles_add(GPtrArray *profiles, const GPtrArray *steps, const GPtrArray *trace_paths,
                       bool detail, GError **error);
