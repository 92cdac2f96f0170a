// SPDX-License-Identifier: GPL-2.0-or-later
// The same calls through the shim and, by their PMPI names, past it.
#include <mpi.h>

#include "pace.h"

#define LOOPS(name, prefix)                                                               \
    static void name##_barrier(int count)                                                 \
    {                                                                                     \
        for (int i = 0; i < count; i++)                                                   \
            prefix##_Barrier(MPI_COMM_WORLD);                                             \
    }                                                                                     \
    static void name##_irecv(int count)                                                   \
    {                                                                                     \
        MPI_Request request;                                                              \
        for (int i = 0; i < count; i++)                                                   \
            prefix##_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request); \
    }

// A receive from nobody holds no request to wait for.
LOOPS(plain, PMPI)
LOOPS(measured, MPI) // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)

int main(int argc, char **argv)
{
    const struct loop loops[] = {
        {"reads", two_reads},          {"plain_barrier", plain_barrier},
        {"barrier", measured_barrier}, {"plain_irecv", plain_irecv},
        {"irecv", measured_irecv},
    };
    MPI_Init(&argc, &argv);
    pace(loops, sizeof loops / sizeof *loops, 5000);
    return MPI_Finalize();
}
