// SPDX-License-Identifier: GPL-2.0-or-later
// The plugin inside a task's own process, as the user, just before Slurm runs its program.
#pragma once

#include <slurm/spank.h>

#include "schema/abi/ticket.h"

// Takes the shim from a task whose program cannot have it, and notes why on the board.
void task_check_program(spank_t spank, const struct ticket *ticket, const char *shim);
