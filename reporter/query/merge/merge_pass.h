// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/query/merge/merge_job.h"

typedef struct merge_report {
    struct merge_counts counts;
    GArray *failures;       // struct merge_failure, by job
    GError *digest_trouble; // why some digests were not written
    GError *label_trouble;  // why steps got no application or area in the views
    GError *roll_trouble;   // why some roll-ups were not made
    unsigned days_rolled;
} MergeReport;

struct merge_options {
    bool retry;   // also the parts that were set aside
    bool roll_up; // make all roll-ups anew
};

// One pass over the cluster's parts, the digests that are due and, for a site with a server, the
// roll-ups. It waits for any other pass to end. `report` starts as zeros.
bool merge_pass(const struct config *config, struct merge_options options,
                struct merge_report *report, GError **error);

void merge_report_clear(struct merge_report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MergeReport, merge_report_clear)
