// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/store/merge_job.h"

// Matches the cluster's stored parts to Slurm's step rows, and merges those that are ready. It is
// safe to kill, and a second pass waits for the first.
bool merge_pass(const struct config *config, struct merge_counts *counts, GError **error);
