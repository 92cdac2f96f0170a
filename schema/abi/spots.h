// SPDX-License-Identifier: GPL-2.0-or-later
// Where one thread used its CPU time, from samples of its instruction pointer.
#pragma once

#include <stdint.h>

enum {
    SPOT_COUNT = 384,
    SPOT_BYTES_LOG2 = 5, // a spot is this much of one function's code
    SAMPLE_MS = 10,
};

enum sampling_state { SAMPLING_OFF, SAMPLING_ON, SAMPLING_REFUSED };

struct spot {
    uint32_t text;     // where its object's path starts in the slot's text
    uint32_t function; // offsets in that object: of the function's start,
    uint32_t offset;   // and of one instruction that was sampled
    uint32_t ms;       // 0 for a free entry
};

struct spots {
    uint32_t state; // enum sampling_state
    struct spot all[SPOT_COUNT];
};
