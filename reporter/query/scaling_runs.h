// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the runs of a study of scaling.
#pragma once

#include "reporter/query/selection.h"
#include "reporter/usage/scaling.h"

// Adds the jobs and steps that are named, as for job_look_up; or with a `pattern`, the selection's
// jobs whose names match it. Those that did not complete get a note instead.
bool scaling_gather(struct scaling *scaling, struct selection *selection, char **names,
                    const char *pattern, GError **error);
