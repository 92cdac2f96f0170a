// SPDX-License-Identifier: GPL-2.0-or-later
// The shim's way to the C library's functions that it stands in front of, and to those that old
// glibc or musl lack.
#pragma once

#include "spank/shim/objects.h"

#define LIBC_FUNCTIONS(X) \
    X(chroot)             \
    X(execve) X(execvp) X(execvpe) X(fexecve) X(popen) X(posix_spawn) X(posix_spawnp) X(system)

enum libc_function {
#define X(name) LIBC_##name,
    LIBC_FUNCTIONS(X)
#undef X
        LIBC_COUNT,
};

// Once the shim has been initialised these two take no lock, which a forked child might find held.
function libc_next(enum libc_function which);
const char *libc_shim_file(void);

// The definition that follows the shim's own.
#define NEXT(name) ((__typeof__(&(name)))libc_next(LIBC_##name))
