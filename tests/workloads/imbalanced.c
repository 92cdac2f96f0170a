// SPDX-License-Identifier: GPL-2.0-or-later
// An MPI program whose lost time is known. Work is sleep, so that it takes the same time however
// many ranks share a core.
//
//   imbalanced fixed RANK SECONDS   one rank is late by SECONDS in all, over 12 iterations
//   imbalanced once RANK SECONDS    the same in one iteration, which a busy machine disturbs less
//   imbalanced rotating SECONDS     the same, but each rank in turn
//   imbalanced polling RANK SECONDS as fixed, but all poll: while they work, and to wait
//   imbalanced writing RANK SECONDS one rank writes for so long, and prints its time blocked
//   imbalanced served RANK SECONDS  the others work for so long, and send one rank their results
//   imbalanced balanced SECONDS     nothing but communication, for that long
//   imbalanced hang RANK            one rank never reaches the barrier
//
// It prints a checksum, and exits with $EXIT_STATUS.
#include <mpi.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work_log.h"
#include "writing.h"

enum { ITERATIONS = 12, COMMON_WORK_MICROSECONDS = 40000, MESSAGE_DOUBLES = 4096 };

static int rank;
static int size;

// A negative straggler rotates.
static int iterate(int iterations, int straggler, double seconds)
{
    int checksum = 0;
    for (int i = 0; i < iterations; i++) {
        int late = rank == (straggler < 0 ? i % size : straggler);
        int sum = 0;
        usleep(COMMON_WORK_MICROSECONDS + (late ? (useconds_t)(seconds * 1e6 / iterations) : 0));
        WAITING(MPI_Allreduce(&(int){rank + i}, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
        checksum += sum;
    }
    return checksum;
}

static int iterate_polling(int straggler, double seconds)
{
    for (int i = 0; i < ITERATIONS; i++) {
        int done = 0;
        double end = MPI_Wtime() + COMMON_WORK_MICROSECONDS / 1e6 +
                     (rank == straggler) * seconds / ITERATIONS;
        while (MPI_Wtime() < end) {
            poll(NULL, 0, 1); // as on a device: a sleep here would be a way of waiting
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &done, MPI_STATUS_IGNORE);
        }
        MPI_Request request;
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        WAITING(while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    }
    return 0;
}

static int communicate(double seconds)
{
    static double out[MESSAGE_DOUBLES];
    static double in[MESSAGE_DOUBLES];
    double end = MPI_Wtime() + seconds;
    for (int done = 0; !done;) {
        MPI_Sendrecv(out, MESSAGE_DOUBLES, MPI_DOUBLE, (rank + 1) % size, 0, in, MESSAGE_DOUBLES,
                     MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(&(int){MPI_Wtime() > end}, &done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return 0;
}

static int write_alone(int writer, double seconds)
{
    if (rank == writer)
        printf("0 %f\n", write_for(seconds).blocked_seconds);
    return MPI_Barrier(MPI_COMM_WORLD);
}

static int serve(int server, double seconds)
{
    enum { RESULTS = 100 };
    int result = 0;
    for (int i = 0; rank == server && i < RESULTS * (size - 1); i++) {
        MPI_Recv(&result, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        usleep((useconds_t)(seconds * 1e5 / RESULTS / (size - 1)));
    }
    for (int i = 0; rank != server && i < RESULTS; i++) {
        usleep((useconds_t)(seconds * 1e6 / RESULTS));
        MPI_Send(&result, 1, MPI_INT, server, 0, MPI_COMM_WORLD);
    }
    return 0;
}

static int hang(int straggler)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == straggler) {
        puts("hanging");
        fflush(stdout);
        pause();
    }
    return MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    work_log_start(rank, size);

    const char *mode = argc > 2 ? argv[1] : "";
    double value = argc > 2 ? strtod(argv[2], NULL) : 0;
    int checksum = 0;
    if (strcmp(mode, "fixed") == 0 && argc > 3)
        checksum = iterate(ITERATIONS, (int)value, strtod(argv[3], NULL));
    else if (strcmp(mode, "once") == 0 && argc > 3)
        checksum = iterate(1, (int)value, strtod(argv[3], NULL));
    else if (strcmp(mode, "polling") == 0 && argc > 3)
        checksum = iterate_polling((int)value, strtod(argv[3], NULL));
    else if (strcmp(mode, "writing") == 0 && argc > 3)
        checksum = write_alone((int)value, strtod(argv[3], NULL));
    else if (strcmp(mode, "served") == 0 && argc > 3)
        checksum = serve((int)value, strtod(argv[3], NULL));
    else if (strcmp(mode, "rotating") == 0)
        checksum = iterate(ITERATIONS, -1, value);
    else if (strcmp(mode, "balanced") == 0)
        WAITING(checksum = communicate(value));
    else if (strcmp(mode, "hang") == 0)
        checksum = hang((int)value);
    else
        MPI_Abort(MPI_COMM_WORLD, 2);

    if (rank == 0)
        printf("%d ranks, checksum %d\n", size, checksum);
    WAITING(MPI_Finalize());
    const char *status = getenv("EXIT_STATUS");
    return status ? (int)strtol(status, NULL, 10) : 0;
}
