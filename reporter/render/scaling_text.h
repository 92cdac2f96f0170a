// SPDX-License-Identifier: GPL-2.0-or-later
// A study of scaling as a table with its advice, as JSON, and as a chart.
#pragma once

#include "reporter/render/chart.h"
#include "reporter/render/grid.h"
#include "reporter/usage/scaling.h"

// CSV has the table alone.
void scaling_write(const struct scaling *scaling, enum grid_form form, FILE *out);
void scaling_write_json(const struct scaling *scaling, FILE *out);
struct chart *scaling_chart(const struct scaling *scaling);
