// SPDX-License-Identifier: GPL-2.0-or-later
// Lists a selection's jobs, each with its verdict and findings.
#pragma once

#include "reporter/model/job_list.h"
#include "reporter/query/selection.h"

// One run's report, for the caller to free, with its application and its first finding.
struct listed_job job_assess(struct selection *selection, struct job *job, int64_t now);

// The labels that its usage goes to, as words_add makes them.
GString *job_applications(struct labeller *labeller, const struct job *job);

// Whether the job ran within the selection's period, and any of its usage went to its application.
bool job_is_selected(struct selection *selection, const struct job *job);

// Opens the selection. `finding` is a kind that each job must have, or NULL.
bool job_list_read(struct job_list *list, struct selection *selection, const char *finding,
                   GError **error);
