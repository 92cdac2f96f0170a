// SPDX-License-Identifier: GPL-2.0-or-later
// The variables through which a step's tasks find the shim and their board.
#pragma once

#include <slurm/spank.h>

#include "schema/abi/plugstack.h"
#include "spank/plugin/step_files.h"

// In which srun or sbatch tells the nodes where the user's copy goes. --export=NONE keeps names
// like this.
#define DIRECTORY_VARIABLE "SLURM_WORKVIZ_DIRECTORY"

// A variable of the step, or in srun of srun; "" if it is not set. It holds until the environment
// is changed.
const char *environment_get(spank_t spank, const char *name);

// All of them, which hold for as long.
char **environment_all(spank_t spank);

// The step's command and its arguments. Returns their count: 0 if Slurm does not give them.
int environment_command(spank_t spank, char ***argv);

// What will start the step in a container, or NULL. Ask before the options are processed.
const char *environment_container(spank_t spank);

// Removes what the step inherited from an enclosing step or from the job that submitted it.
void environment_strip(spank_t spank, const char *shim);

// Names the board, and passes the site's settings on to the shim.
bool environment_set_variables(spank_t spank, const struct settings *settings,
                               const struct step_files *files);

// Puts the shim before the user's own preloads, so that their MPI tools still see every call.
bool environment_add_shim(spank_t spank, const char *shim);

// Takes it out again.
void environment_remove_shim(spank_t spank, const char *shim);
