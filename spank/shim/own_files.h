// SPDX-License-Identifier: GPL-2.0-or-later
// The MPI files that this rank has opened alone. A collective call on one waits for nobody.
#pragma once

#include "schema/abi/calls.h"

// For the arguments of an MPI_File_open that has succeeded.
void own_files_opened(uintptr_t communicator, uintptr_t handle, bool fortran);

// Whether a collective file call with this first argument is on such a file. It forgets the file
// that MPI_File_close is given.
bool own_files_has(enum call call, uintptr_t argument, bool fortran);
