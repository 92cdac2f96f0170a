// SPDX-License-Identifier: GPL-2.0-or-later
// The plugin inside srun, as the user.
#pragma once

#include <slurm/spank.h>

// Once the options are known: tells the nodes where the user's copy goes.
void local_prepare(spank_t spank, int argc, char **argv);

// Once the step has its number.
void local_begin(spank_t spank);

// If srun itself was given --workviz, leaves the step's folder and prints a few lines on it, within
// a time limit.
void local_end(void);
