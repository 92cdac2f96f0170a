// SPDX-License-Identifier: GPL-2.0-or-later
// Ways in which two ranks use MPI from threads. Rank 1 is late by SECONDS in all.
// Usage: threads WAY SECONDS, with a WAY from the table at the end.
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "work_log.h"

enum { ROUNDS = 10, CROWD = 4, CROWD_CALLS = 20000, REQUEST = 1 };

static int rank;
static double seconds;
static atomic_bool ending;

static void work(void)
{
    usleep(10000 + (useconds_t)(rank * seconds * 1e6 / ROUNDS));
}

static pthread_t start(void *(*body)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, NULL) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return thread;
}

static void *meet(void *unused)
{
    work();
    WAITING(MPI_Barrier(MPI_COMM_WORLD));
    return unused;
}

static void *meet_often(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        meet(NULL);
    return unused;
}

static void *exchange(void *unused)
{
    work();
    WAITING(MPI_Sendrecv(NULL, 0, MPI_INT, !rank, 0, NULL, 0, MPI_INT, !rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE));
    return unused;
}

static void *meet_polling(void *unused)
{
    MPI_Request request;
    work();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    WAITING(for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    return unused; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

// Each round is another thread's, and one is the first thread's.
static void turns(void)
{
    seconds *= 2; // in half the rounds
    pthread_join(start(exchange), NULL);
    pthread_join(start(meet), NULL);
    meet(NULL);
    pthread_join(start(meet_polling), NULL);
    pthread_join(start(exchange), NULL);
}

static void ask(int last)
{
    MPI_Send(&last, 1, MPI_INT, rank, REQUEST, MPI_COMM_WORLD);
}

static void *serve(void *unused)
{
    for (int last = 0; !last;)
        MPI_Recv(&last, 1, MPI_INT, MPI_ANY_SOURCE, REQUEST, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void *poll_in_vain(void *unused)
{
    for (int found = 0; !ending;)
        MPI_Iprobe(MPI_ANY_SOURCE, REQUEST, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return unused;
}

static void *ask_often(void *unused)
{
    for (; !ending; usleep(5000))
        ask(0);
    return unused;
}

// A thread sits in MPI all along, and a third wakes it, while the first works.
static void listener(void)
{
    pthread_t server = start(serve);
    exchange(NULL);
    pthread_t client = start(ask_often);
    for (int i = 1; i < ROUNDS; i++)
        exchange(NULL);
    ending = true;
    pthread_join(client, NULL);
    ask(1);
    pthread_join(server, NULL);
}

// The same where it polls, and the work too is on a thread.
static void poller(void)
{
    pthread_t thread = start(poll_in_vain);
    pthread_join(start(meet_often), NULL);
    ending = true;
    pthread_join(thread, NULL);
}

static void *beat(void *unused)
{
    for (; !ending; usleep(20000))
        MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return unused;
}

static void heartbeat(void)
{
    pthread_t thread = start(beat);
    meet_often(NULL);
    ending = true;
    pthread_join(thread, NULL);
}

static void *pause_once(void *unused)
{
    MPI_Pcontrol(0);
    work();
    MPI_Barrier(MPI_COMM_WORLD);
    work_log_add("paused", work_log_now());
    MPI_Pcontrol(1);
    return meet_often(unused);
}

static void paused(void)
{
    pthread_join(start(pause_once), NULL);
}

static void *call_often(void *unused)
{
    for (int i = 0; i < CROWD_CALLS; i++)
        MPI_Recv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

// Several call at once, the first among them; then one goes on alone.
static void crowd(void)
{
    pthread_t threads[CROWD];
    for (int i = 1; i < CROWD; i++)
        threads[i] = start(call_often);
    WAITING(call_often(NULL); for (int i = 1; i < CROWD; i++) pthread_join(threads[i], NULL));
    WAITING(MPI_Barrier(MPI_COMM_WORLD));
    pthread_join(start(meet_often), NULL);
}

static const struct {
    const char *name;
    void (*run)(void);
    int level;
} ways[] = {
    {"turns", turns, MPI_THREAD_SERIALIZED},       {"paused", paused, MPI_THREAD_SERIALIZED},
    {"listener", listener, MPI_THREAD_MULTIPLE},   {"poller", poller, MPI_THREAD_MULTIPLE},
    {"heartbeat", heartbeat, MPI_THREAD_MULTIPLE}, {"crowd", crowd, MPI_THREAD_MULTIPLE},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) != 0)
            continue;
        int provided = 0;
        seconds = strtod(argv[2], NULL);
        MPI_Init_thread(&argc, &argv, ways[i].level, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        work_log_start(rank, 2);
        if (provided < ways[i].level)
            MPI_Abort(MPI_COMM_WORLD, 1);
        WAITING(MPI_Barrier(MPI_COMM_WORLD));
        ways[i].run();
        WAITING(MPI_Finalize());
        return 0;
    }
    return 2;
}
