// SPDX-License-Identifier: GPL-2.0-or-later
// Does what a preloaded tool could get wrong: threads, children, and a look at signal handlers.
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 2, SENDS = 1000 };

static void *send_many(void *unused)
{
    for (int i = 0; i < SENDS; i++)
        MPI_Send(&i, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return unused;
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, send_many, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    if (fork() == 0) {
        send_many(NULL);
        exit(0);
    }
    int status = -1;
    wait(&status);
    printf("child %d, handlers", status);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf(" %d", number);
    }
    putchar('\n');
    return MPI_Finalize();
}
