// SPDX-License-Identifier: GPL-2.0-or-later
// The line of Python that this thread's call came from. mpi4py lets go of the interpreter's lock in
// its calls, so this takes no lock and allocates nothing; a thread's own frames stay as they are.
#pragma once

#include "spank/shim/objects.h"

// Whether an object is mpi4py's, in an interpreter whose layout is known.
bool python_calls_through(const struct object *object);

struct python_spot {
    const char *code; // NULL if no Python runs on this thread
    const char *instruction;
    uint64_t identity;
};

struct python_spot python_spot(void);

struct python_line {
    char file[256]; // the end of its path
    char function[128];
    uint32_t number;
};

bool python_describe(struct python_spot spot, struct python_line *line);
