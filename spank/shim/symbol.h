// SPDX-License-Identifier: GPL-2.0-or-later
// The names under which programs call MPI.
#pragma once

#include "schema/abi/calls.h"

struct symbol {
    enum call call;
    bool fortran;
    bool profiling; // PMPI_Send, and not MPI_Send
};

// Knows MPI_Send and MPI_Send_c from C, and from Fortran mpi_send or MPI_SEND with the suffixes
// that compilers and the mpi_f08 module add; each also with a P in front. False for any other name.
bool symbol_parse(const char *name, struct symbol *symbol);
