// SPDX-License-Identifier: GPL-2.0-or-later
// Lists a selection's jobs, each with its verdict and findings.
#pragma once

#include "reporter/model/job_list.h"
#include "reporter/query/selection.h"

// Opens the selection. `finding` is a kind that each job must have, or NULL.
bool job_list_read(struct job_list *list, struct selection *selection, const char *finding,
                   GError **error);
