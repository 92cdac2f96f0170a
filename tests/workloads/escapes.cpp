// SPDX-License-Identifier: GPL-2.0-or-later
// Two ranks leave a bad MPI_Send through its error handler, in four ways, and rank 1 is late by
// SECONDS after each. Usage: escapes SECONDS.
#include <csetjmp>
#include <mpi.h>
#include <thread>
#include <unistd.h>

#include "work_log.h"

enum way { LONGJMP, SIGLONGJMP, EXCEPTION };

static way way_out;
static sigjmp_buf back;
static useconds_t late;

// NOLINTBEGIN(cert-err52-cpp,cert-dcl50-cpp)
static void leave(MPI_Comm *, int *error, ...)
{
    if (way_out == EXCEPTION)
        throw *error;
    way_out == LONGJMP ? longjmp(back, 1) : siglongjmp(back, 1);
}

static void escape(way way)
{
    way_out = way;
    try {
        if (sigsetjmp(back, 0) == 0) {
            MPI_Send(nullptr, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
            abort();
        }
    } catch (int error) {
        if (error == MPI_SUCCESS)
            abort();
    }
    usleep(late);
    WAITING(MPI_Barrier(MPI_COMM_WORLD));
}
// NOLINTEND(cert-err52-cpp,cert-dcl50-cpp)

int main(int argc, char **argv)
{
    int rank = 0;
    int provided = 0;
    MPI_Errhandler handler;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    work_log_start(rank, 2);
    late = static_cast<useconds_t>(rank * strtod(argv[1], nullptr) * 1e6);
    MPI_Comm_create_errhandler(leave, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    escape(EXCEPTION);
    escape(LONGJMP);
    escape(SIGLONGJMP);
    std::thread(escape, EXCEPTION).join();
    WAITING(MPI_Finalize());
    return 0;
}
