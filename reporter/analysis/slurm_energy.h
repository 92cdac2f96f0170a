// SPDX-License-Identifier: GPL-2.0-or-later
// Slurm's own energy figure, for a step that workviz's sensors did not measure.
#pragma once

#include "reporter/analysis/summary.h"

// Takes it from the step's charge, if that has one.
void slurm_energy_fill(struct summary *summary, const struct job *job, const struct job_step *step);
