// SPDX-License-Identifier: GPL-2.0-or-later
// Why a step was not measured, or only in part, from the obstacles that its programs met.
#pragma once

#include "reporter/analysis/summary.h"
#include "schema/part.h"

// The order of the additions does not matter.
void reason_add_obstacles(struct obstacles *all, const struct obstacles *more);

// The foremost obstacle in words, which live in the summary; NULL if there is none.
const char *reason_of_obstacles(struct summary *summary, const struct obstacles *obstacles);

// What is missing, and then the foremost obstacle if there is one.
const char *reason_with_obstacles(struct summary *summary, const char *missing,
                                  const struct obstacles *obstacles);
