// SPDX-License-Identifier: GPL-2.0-or-later
// The same calls through the shim and past it.
#include <mpi.h>
#include <pthread.h>

#include "pace.h"

// From a library that shim.sh builds.
extern __typeof__(PMPI_Barrier) *direct_Barrier;
extern __typeof__(PMPI_Irecv) *direct_Irecv;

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
LOOPS(plain, direct)
LOOPS(measured, MPI) // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)

static void *wait_once(void *unused)
{
    measured_barrier(1);
    return unused;
}

// With an argument, a second thread waits first.
int main(int argc, char **argv)
{
    const struct loop loops[] = {
        {"reads", two_reads},          {"plain_barrier", plain_barrier},
        {"barrier", measured_barrier}, {"plain_irecv", plain_irecv},
        {"irecv", measured_irecv},
    };
    int provided = 0;
    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_SERIALIZED : MPI_THREAD_SINGLE, &provided);
    pthread_t thread;
    if (argc > 1 && pthread_create(&thread, NULL, wait_once, NULL) == 0)
        pthread_join(thread, NULL);
    pace(loops, sizeof loops / sizeof *loops, 5000);
    return MPI_Finalize();
}
