// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/model/job_list.h"
#include "reporter/render/grid.h"

// In HTML, each job's id leads to the server's page of it.
void job_list_write_grid(const struct job_list *list, enum grid_form form, FILE *out);
void job_list_write_json(const struct job_list *list, FILE *out);
