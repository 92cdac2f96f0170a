// SPDX-License-Identifier: GPL-2.0-or-later
// Two steps side by side, for a person at a terminal or as JSON.
#pragma once

#include <stdio.h>

#include "reporter/model/comparison.h"

void comparison_write_text(const struct summary *const steps[2], FILE *out);
void comparison_write_json(const struct summary *const steps[2], FILE *out);
