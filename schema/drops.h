// SPDX-License-Identifier: GPL-2.0-or-later
// Each of a node's two folders counts what it had no room for, in a file that gains a byte for
// each. It needs libc alone.
#pragma once

#include <stdint.h>

#define DROPS_FILE "dropped"

struct drops {
    int64_t count;
    int64_t last_time; // Unix time
};

struct drops drops_read(const char *folder);

// Errors are ignored: there is nowhere left to record them.
void drops_add(const char *folder);
