// SPDX-License-Identifier: GPL-2.0-or-later
// Books the work of a node's GPUs to the steps whose processes use them. Slurm's numbers for GPUs
// need not be the driver's, and users can change the variables that hold them.
#pragma once

#include "schema/sensors/gpus.h"
#include "spank/node/step.h"

// To a list of struct step.
void gpu_sharing_book(const GList *steps, const struct process_table *table,
                      const struct gpu_reading *reading);

// Says in the record of a step that has ended whether its use of GPUs is known. `latest` is the
// last reading, or zeroed.
void gpu_sharing_finish(const struct step *step, const struct gpu_reading *latest, struct use *use);
