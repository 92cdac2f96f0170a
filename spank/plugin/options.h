// SPDX-License-Identifier: GPL-2.0-or-later
// What the user gave srun, sbatch or salloc.
#pragma once

#include <slurm/spank.h>

#include "schema/abi/plugstack.h"
#include "schema/abi/ticket.h"

struct options {
    enum mode mode;
    char output[COPY_PATH_BYTES];
    // Whether each was on this command's own line, and not only inherited from sbatch or salloc.
    bool own_mode;
    bool own_output;
    unsigned event_cap;
    int wait_seconds; // -1 if not given
};

extern struct options options;

void options_register(spank_t spank);

// What the user asks for, by option or else by the variable WORKVIZ.
enum mode options_mode(spank_t spank);

bool options_want_no_copy(void);
