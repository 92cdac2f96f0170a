// SPDX-License-Identifier: GPL-2.0-or-later
// Orders the user's own copy of a step: in srun or sbatch, which pass the order on to the nodes.
#pragma once

#include <slurm/spank.h>

#include "schema/abi/ticket.h"

// As the user, once the options are known. `awaited_seconds` is 0 unless this srun will wait for
// the copy and move it.
void copy_announce(spank_t spank, unsigned awaited_seconds);

// The order that was announced, for one step. False, with no name, if there is to be no copy. No
// path is touched here: workviz-node opens them, as the user.
bool copy_read_order(spank_t spank, uint32_t job_id, int32_t step_id, struct copy_order *order);
