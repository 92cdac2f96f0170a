// SPDX-License-Identifier: GPL-2.0-or-later
// What `workviz nodes` prints.
#pragma once

#include "reporter/render/grid.h"
#include "reporter/usage/node_record.h"

// For people, it ends with what was compared.
void node_findings_write_grid(const struct node_findings *found, enum grid_form form, FILE *out);

void node_findings_write_json(const struct node_findings *found, FILE *out);
