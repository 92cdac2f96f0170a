// SPDX-License-Identifier: GPL-2.0-or-later
// The plugin inside srun, as the user.
#pragma once

#include <slurm/spank.h>

// Once the options are known: tells the nodes the directory that the user's copy goes in.
void local_prepare(spank_t spank);

// Once the step has its number.
void local_begin(spank_t spank);

// If srun itself was given --workviz, prints a few lines on the step, within a time limit.
void local_end(int argc, char **argv);
