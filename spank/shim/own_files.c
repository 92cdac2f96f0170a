// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/own_files.h"

#include "spank/shim/world.h"

// Calls on further ones count as waiting.
enum { MOST_FILES = 64 };

static _Atomic uintptr_t files[MOST_FILES];

// Fortran's handles are small integers, and C's are addresses. No open file's is 0.
static uintptr_t handle_at(uintptr_t address, bool fortran)
{
    if (!address)
        return 0;
    return fortran ? *(const unsigned *)address : *(const uintptr_t *)address;
}

static bool replace(uintptr_t old, uintptr_t new)
{
    for (int i = 0; i < MOST_FILES; i++)
        if (files[i] == old && atomic_compare_exchange_strong(&files[i], &(uintptr_t){old}, new))
            return true;
    return false;
}

void own_files_opened(uintptr_t communicator, uintptr_t handle, bool fortran)
{
    uintptr_t file = handle_at(handle, fortran);
    replace(file, 0); // an earlier file of this handle was closed unseen
    if (world_size_of(communicator, fortran) == 1)
        replace(0, file);
}

bool own_files_has(enum call call, uintptr_t argument, bool fortran)
{
    if (call == CALL_File_open)
        return false;
    bool closing = call == CALL_File_close;
    uintptr_t file = fortran || closing ? handle_at(argument, fortran) : argument;
    return file && replace(file, closing ? 0 : file);
}
