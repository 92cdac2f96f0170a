// SPDX-License-Identifier: GPL-2.0-or-later
// MPI programs whose work is on the CPU, and in which the last rank is late.
//   computing fine ROUNDS MICROSECONDS  by so much in each round, on top of 600 for all
//   computing hot SECONDS               by so much CPU time in one function, beside busier ones
//   computing sleeping|yielding SECONDS the others poll, and pause between polls
#include <mpi.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "work_log.h"

static int is_late;
static volatile double sink;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define BURNER(name, factor)                                             \
    __attribute__((noinline)) static void name(double seconds)           \
    {                                                                    \
        for (double end = cpu_seconds() + seconds; cpu_seconds() < end;) \
            for (int i = 0; i < 50000; i++)                              \
                sink = sink * (factor) + 1;                              \
    }
BURNER(shared_first, 0.5)
BURNER(planted, 0.25)
BURNER(shared_last, 0.125)

static void hot(double seconds)
{
    enum { ROUNDS = 5 };
    for (int i = 0; i < ROUNDS; i++) {
        shared_first(1.25 * seconds / ROUNDS);
        planted(is_late * seconds / ROUNDS);
        shared_last(1.25 * seconds / ROUNDS);
        WAITING(MPI_Barrier(MPI_COMM_WORLD));
    }
}

// Logging each round as it ends would itself take much of one.
static void fine(int rounds, double late_seconds, int rank, int size)
{
    double(*times)[2] = calloc((size_t)rounds, sizeof *times);
    MPI_Comm all;
    WAITING(MPI_Comm_dup(MPI_COMM_WORLD, &all));
    for (int i = 0; i < rounds; i++) {
        times[i][0] = work_log_now();
        while ((times[i][1] = work_log_now()) < times[i][0] + 600e-6 + is_late * late_seconds)
            continue;
        MPI_Allreduce(MPI_IN_PLACE, &(double){1}, 1, MPI_DOUBLE, MPI_SUM, all);
    }
    work_log.since = work_log_now();
    FILE *log = work_log.fd >= 0 ? fdopen(dup(work_log.fd), "a") : NULL;
    if (log)
        setlinebuf(log);
    for (int i = 0; log && i < rounds; i++)
        fprintf(log, "%d %d working %f %f\n", rank, size, times[i][0], times[i][1]);
    if (log)
        fclose(log);
    free(times);
}

static void poll_with_pauses(int sleeps, double seconds)
{
    int done = 0;
    MPI_Request request;
    usleep((useconds_t)(is_late * seconds * 1e6));
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    WAITING(for (; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) sleeps ? usleep(5000)
                                                                               : sched_yield());
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    if (argc < 3)
        return 2;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    work_log_start(rank, size);
    is_late = rank == size - 1;
    double amount = strtod(argv[2], NULL);
    if (strcmp(argv[1], "hot") == 0)
        hot(amount);
    else if (argc > 3)
        fine((int)amount, strtod(argv[3], NULL) / 1e6, rank, size);
    else
        poll_with_pauses(strcmp(argv[1], "sleeping") == 0, amount);
    WAITING(MPI_Finalize());
    return 0;
}
