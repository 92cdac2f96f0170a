// SPDX-License-Identifier: GPL-2.0-or-later
// Times a thread's sleeps and yields, so that a gap between two polls can be told from work.
#pragma once

#include "spank/shim/objects.h"

bool sleeps_knows(const char *name);

// A function that times `target`, which has such a name. NULL if the name has another target.
function sleeps_wrapper_for(const char *name, function target);
