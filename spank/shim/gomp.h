// SPDX-License-Identifier: GPL-2.0-or-later
// Follows GCC's OpenMP runtime, libgomp, which has no interface for tools, through a program's
// calls to it.
#pragma once

#include "spank/shim/objects.h"

bool gomp_knows(const char *name);

// A function that stands in for the runtime's of that name. NULL if `target` is not that one, or
// the process has too many runtimes.
function gomp_wrapper_for(const char *name, const struct object *runtime, function target);
