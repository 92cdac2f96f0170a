// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/render/grid.h"
#include "reporter/usage/worst.h"

void worst_write_grid(const struct worst *worst, enum grid_form form, FILE *out);
void worst_write_json(const struct worst *worst, FILE *out);
