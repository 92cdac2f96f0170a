// SPDX-License-Identifier: GPL-2.0-or-later
// Slurm's own energy figure, for a step that workviz's sensors did not measure.
#pragma once

#include "reporter/analysis/summary.h"

// Slurm gives each step all the energy of its nodes. This takes the step's share, and leaves the
// joules unknown where the job's rows cannot tell it. An absurd figure is left out.
void slurm_energy_fill(struct summary *summary, const struct job *job, const struct job_step *step);
