// SPDX-License-Identifier: GPL-2.0-or-later
// The Caliper traces of one run, a file for each rank.
#pragma once

#include "reporter/timeline/traced_run.h"

// Errors name the file and the line.
struct profile *cali_files_read(const GPtrArray *paths, struct traced_wishes wishes,
                                GError **error);
