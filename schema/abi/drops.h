// SPDX-License-Identifier: GPL-2.0-or-later
// The files in which a node records what it dropped, and its last fault, for `workviz doctor`.
#pragma once

#include <stdint.h>

// Each of a node's two folders counts what it had no room for, in a file that gains a byte for
// each.
#define DROPS_FILE "dropped"
// In the run directory: the last time that the system failed workviz-node, and how.
#define FAULT_FILE "fault"
#define SPOOL_ASIDE_SUFFIX ".damaged"

enum { FAULT_MOST_BYTES = 1024 };

struct drops {
    int64_t count;
    int64_t last_time; // Unix time
};

struct drops drops_read(const char *folder);

// Errors are ignored: there is nowhere left to record them.
void drops_add(const char *folder);
