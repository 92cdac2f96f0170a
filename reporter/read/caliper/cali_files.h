// SPDX-License-Identifier: GPL-2.0-or-later
// The Caliper traces of one run, a file for each rank.
#pragma once

#include "reporter/model/traced_rank.h"

// The struct traced_rank of each file, in order of rank. Errors name the file and the line.
GPtrArray *cali_files_read(const GPtrArray *paths, GError **error);
