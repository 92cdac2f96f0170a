// SPDX-License-Identifier: GPL-2.0-or-later
// All that can be shown of one step.
#pragma once

#include "reporter/analysis/summary.h"

typedef struct portrait {
    struct summary *summary;
} Portrait;

// Takes the summary.
struct portrait *portrait_new(struct summary *summary);
void portrait_free(void *data);
