// SPDX-License-Identifier: GPL-2.0-or-later
// An MPI program with a planted trouble, or none. Those that hang print "hanging" first.
//
//   troubled healthy           all ranks work alike
//   troubled deadlock          each rank waits for a message from the next
//   troubled stream            rank 0 reads a stream that never comes; the others wait for it
//   troubled partition         the last rank computes for ever; the others wait for it
//   troubled serial SECONDS    rank 1 works alone for so long, once
//   troubled late RANK...      these ranks are late in each iteration, by 1.5 s in all
//   troubled rotating          the same, but each rank in turn
//   troubled steady            healthy, for ever; it prints "hanging" too
//   troubled lagging           likewise, but the last rank takes three times as long
//   troubled metered FILE      rank 1 is late until FILE exists. It prints "hanging" and its pid,
//                              and at the end the seconds for which it was late, and stopped
//   troubled checkpoints       rank 0 works alone for 0.3 s after every tenth iteration
//   troubled spinning          all ranks compute alike, for 0.3 s of CPU time
//   troubled exchange          nothing but messages, for 2 s
//   troubled threads           four threads compute for 2.5 s
//
// Link it with -rdynamic.
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { ITERATIONS = 12, THREADS = 4, MESSAGE_BYTES = 1 << 20 };

static int rank;
static int size;

// MPI yields while it waits. Sleeping instead leaves the machine to the other tests.
int sched_yield(void)
{
    return usleep(size > 16 ? 20000 : 200);
}

static void iterate(int microseconds, int late, int rotating)
{
    for (int i = 0; i < ITERATIONS; i++) {
        int delayed = rotating ? i % size == rank : late;
        usleep(microseconds + delayed * 1500000 / ITERATIONS);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void announce(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        puts("hanging");
        fflush(stdout);
    }
}

static void *compute(void *seconds)
{
    struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9 <
           *(double *)seconds);
    return NULL;
}

__attribute__((noinline)) static void open_stream(void)
{
    int ends[2];
    char step = 0;
    announce();
    MPI_Bcast(&step, 1, MPI_CHAR, size - 1, MPI_COMM_WORLD);
    if (rank == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && read(ends[0], &step, 1) < 0)
        perror("read");
    MPI_Bcast(&step, 1, MPI_CHAR, 0, MPI_COMM_WORLD);
}

static void meter(const char *path)
{
    double seconds[2] = {0}; // late, and stopped
    double last = MPI_Wtime();
    if (rank == 1) {
        printf("hanging %d\n", getpid());
        fflush(stdout);
    }
    for (int done = 0; !done;) {
        for (int i = 0; rank == 1 && i < 10; i++) {
            usleep(10000);
            double now = MPI_Wtime();
            seconds[now - last > 1.5] += now - last;
            last = now;
        }
        done = access(path, F_OK) == 0;
        MPI_Bcast(&done, 1, MPI_INT, 1, MPI_COMM_WORLD);
    }
    if (rank == 1)
        printf("%f %f\n", seconds[0], seconds[1]);
}

static void write_checkpoints(void)
{
    for (int i = 1; i <= 40; i++) {
        usleep(rank == 0 && i % 10 == 0 ? 300000 : 10000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

// The same CPU time for each rank, however long it takes.
static void spin(void)
{
    for (int i = 0; i < 300; i++) {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 1000; clock() < end;)
            ;
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void exchange(void)
{
    static char buffer[MESSAGE_BYTES];
    double end = MPI_Wtime() + 2;
    for (int done = 0; !done;) {
        MPI_Sendrecv_replace(buffer, MESSAGE_BYTES, MPI_CHAR, (rank + 1) % size, 0,
                             (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(&(int){MPI_Wtime() > end}, &done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
}

static void compute_in_threads(void)
{
    static double seconds = 2.5;
    pthread_t threads[THREADS - 1];
    for (int i = 0; i < THREADS - 1; i++)
        pthread_create(&threads[i], NULL, compute, &seconds);
    compute(&seconds);
    for (int i = 0; i < THREADS - 1; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "healthy") == 0) {
        iterate(200000, 0, 0);
    } else if (strcmp(mode, "steady") == 0 || strcmp(mode, "lagging") == 0) {
        for (announce();;)
            iterate(62500, mode[0] == 'l' && rank == size - 1, 0);
    } else if (strcmp(mode, "deadlock") == 0) {
        announce();
        MPI_Recv(&(int){0}, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(mode, "stream") == 0) {
        open_stream();
    } else if (strcmp(mode, "partition") == 0) {
        announce();
        compute(&(double){rank == size - 1 ? 600 : 0});
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(mode, "serial") == 0 && argc > 2) {
        iterate(40000, 0, 0);
        usleep(rank == 1 ? (useconds_t)(strtod(argv[2], NULL) * 1e6) : 0);
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else if (strcmp(mode, "late") == 0) {
        int late = 0;
        for (int i = 2; i < argc; i++)
            late |= strtol(argv[i], NULL, 10) == rank;
        iterate(40000, late, 0);
    } else if (strcmp(mode, "rotating") == 0) {
        iterate(40000, 0, 1);
    } else if (strcmp(mode, "metered") == 0 && argc > 2) {
        meter(argv[2]);
    } else if (strcmp(mode, "checkpoints") == 0) {
        write_checkpoints();
    } else if (strcmp(mode, "spinning") == 0) {
        spin();
    } else if (strcmp(mode, "exchange") == 0) {
        exchange();
    } else if (strcmp(mode, "threads") == 0) {
        compute_in_threads();
    } else {
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    return MPI_Finalize();
}
