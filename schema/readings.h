// SPDX-License-Identifier: GPL-2.0-or-later
// What workviz-node saw of a node while one step ran on it.
#pragma once

#include "schema/codec.h"

struct part_energy {
    const char *source; // "" if the energy is unknown
    bool simulated;
    bool shared; // other steps ran beside this one, so its share is an estimate
    uint64_t node_microjoules;
    uint64_t step_microjoules;
};

struct readings {
    struct part_energy energy;
};

// Nothing is known.
void readings_init(struct readings *readings);
void readings_clear(struct readings *readings);

// A part of version 1 has the energy's first five fields alone.
void readings_code(struct codec *codec, struct readings *readings);
