// SPDX-License-Identifier: GPL-2.0-or-later
// Ends a batch job's output with its report.
#pragma once

#include <slurm/spank.h>

#include "schema/abi/plugstack.h"
#include "spank/plugin/step_files.h"

// Decides whether this step is to have the lines, and notes that in its ticket.
void closing_plan(spank_t spank, const struct settings *settings, enum mode asked,
                  struct ticket *ticket);

void closing_note_exit(spank_t spank);

// Once the ticket is closed. It returns within CLOSING_MOST_SECONDS, whatever happens.
void closing_write(const struct step_files *files);
