// SPDX-License-Identifier: GPL-2.0-or-later
// The codes in Slurm's accounting, in sacct's words. It needs no libslurm.
#pragma once

#include <glib.h>
#include <stdint.h>

enum { TRES_CPU = 1, TRES_ENERGY = 3, TRES_NODE = 4 };

// The count under an id in a string such as "1=8,4=2"; `absent` if it has none.
double tres_count(const char *tres, uint32_t id, double absent);

// NaN for the values by which Slurm means that it has no reading.
double slurm_joules(double reported);

const char *slurm_state_name(uint32_t state);

// The local name of a user whose job has no association, else the number.
const char *user_name(uint32_t uid);

// A requested CPU frequency, kept in `strings`; NULL for none.
const char *slurm_frequency_name(uint32_t frequency, GStringChunk *strings);
