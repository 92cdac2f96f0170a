// SPDX-License-Identifier: GPL-2.0-or-later
// An MPI tool of the usual kind, to preload beside the shim. Each rank appends its count and
// seconds for a few calls to the file "stopwatch".
#include <mpi.h>
#include <stdio.h>

#define TIMED(X)                                                                                  \
    X(Allreduce, (const void *a, void *b, int c, MPI_Datatype d, MPI_Op e, MPI_Comm f),           \
      (a, b, c, d, e, f))                                                                         \
    X(Send, (const void *a, int b, MPI_Datatype c, int d, int e, MPI_Comm f), (a, b, c, d, e, f)) \
    X(Wait, (MPI_Request * a, MPI_Status * b), (a, b))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define X(name, parameters, arguments)          \
    static long name##_count;                   \
    static double name##_seconds;               \
    int MPI_##name parameters                   \
    {                                           \
        double start = PMPI_Wtime();            \
        int result = PMPI_##name arguments;     \
        name##_seconds += PMPI_Wtime() - start; \
        name##_count++;                         \
        return result;                          \
    }
TIMED(X) // NOLINT(readability-inconsistent-declaration-parameter-name)
#undef X
// NOLINTEND(bugprone-macro-parentheses)

int MPI_Finalize(void)
{
    FILE *file = fopen("stopwatch", "a");
#define X(name, ...)                                                                  \
    fprintf(file, "{\"name\": \"MPI_" #name "\", \"count\": %ld, \"seconds\": %f}\n", \
            name##_count, name##_seconds);
    if (file) {
        TIMED(X)
        fclose(file);
    }
    return PMPI_Finalize();
}
