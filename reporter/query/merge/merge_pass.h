// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/query/merge/merge_job.h"

typedef struct merge_report {
    struct merge_counts counts;
    GArray *failures;       // struct merge_failure, by job
    GError *digest_trouble; // why some digests were not written
    GError *label_trouble;  // why steps got no application or area in the views
} MergeReport;

// One pass over the cluster's parts and the digests that are due; with `retry`, over the parts that
// were set aside too. It waits for any other pass to end. `report` starts as zeros.
bool merge_pass(const struct config *config, bool retry, struct merge_report *report,
                GError **error);

void merge_report_clear(struct merge_report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MergeReport, merge_report_clear)
