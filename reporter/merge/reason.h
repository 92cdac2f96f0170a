// SPDX-License-Identifier: GPL-2.0-or-later
// Why a step was not measured, or only in part. The texts live as long as its summary.
#pragma once

#include "reporter/merge/step_total.h"

// The foremost obstacle in words; NULL if there is none.
const char *reason_of_obstacles(struct summary *summary, const struct obstacles *obstacles);

// Why the step's lost time cannot be known; NULL if it can. It also sets the step's outcome. `runs`
// are the struct merged_run that have a rank in it.
const char *reason_for_gap(struct step_total *total, const GList *runs, bool too_large);

// `other_home` is the step in which its ranks are counted, or NULL.
const char *reason_for_no_runs(const struct step_total *total, const struct step_total *other_home);
