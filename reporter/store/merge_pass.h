// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/store/merge_job.h"

// Merges the cluster's parts, then writes the digests that are due. A second pass waits for the
// first. `*digest_trouble` says why some digest was not written, which does not fail the pass.
bool merge_pass(const struct config *config, struct merge_counts *counts, GError **digest_trouble,
                GError **error);
