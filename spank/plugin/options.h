// SPDX-License-Identifier: GPL-2.0-or-later
// What the user gave srun, sbatch or salloc.
#pragma once

#include <slurm/spank.h>

#include "schema/plugstack.h"
#include "schema/ticket.h"

struct options {
    enum mode mode;
    unsigned mode_count; // how often --workviz was given, through the environment too
    char output[TICKET_PATH_BYTES];
    unsigned event_cap;
    int wait_seconds; // -1 if not given
};

extern struct options options;

void options_register(spank_t spank);

// What the user asks for, by option or else by the variable WORKVIZ.
enum mode options_mode(spank_t spank);

// Where the user's copy of a step goes: an absolute path, the same in srun and on the nodes. False
// if there is to be none.
bool options_folder(spank_t spank, uint32_t job_id, int32_t step_id,
                    char folder[TICKET_PATH_BYTES]);
