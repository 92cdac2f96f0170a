// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/read/slurm/controller.h"

// Fills in the shapes of these jobs, and then their steps' charges as reports have them.
void charge_jobs(const struct config *config, struct controller *controller, struct job *jobs,
                 size_t count);
