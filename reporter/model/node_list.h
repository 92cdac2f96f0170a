// SPDX-License-Identifier: GPL-2.0-or-later
// Slurm's lists of nodes, such as r[1-2]n[01-04,07],login, read without libslurm.
#pragma once

#include <stdbool.h>

// Passes on each name, until `take` is false. False then, or if the list is NULL or makes no sense.
bool node_list_each(const char *list, bool (*take)(void *context, const char *node), void *context);
