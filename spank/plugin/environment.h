// SPDX-License-Identifier: GPL-2.0-or-later
// The variables through which a step's tasks find the shim and their board.
#pragma once

#include <slurm/spank.h>
#include <stdbool.h>

// Removes what the step inherited from an enclosing step or from the job that submitted it.
void environment_strip(spank_t spank, const char *shim);

// Puts the shim before the user's own preloads, so that their MPI tools still see every call.
bool environment_inject(spank_t spank, const char *shim, const char *board);
