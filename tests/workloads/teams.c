// SPDX-License-Identifier: GPL-2.0-or-later
// OpenMP teams of four threads in which one is late, in the ways that are named: teams SECONDS
// WAY... Each way makes SECONDS of lateness. Work is sleep, and each piece is logged as work_log.h
// would, with a thread for a rank. With -DWITH_MPI, only the last rank is late.
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { THREADS = 4, LATE = 2, ROUNDS = 2 };
#define COMMON_SECONDS 0.02

static double delay;
static int rank;
static int ranks = 1;
static int log_fd = -1;
static long sum;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void work_as(int thread, double seconds)
{
    double since = now();
    usleep((useconds_t)(seconds * 1e6));
    if (log_fd >= 0)
        dprintf(log_fd, "%d %d working %f %f\n", rank * THREADS + thread, ranks * THREADS, since,
                now());
#pragma omp atomic
    sum++;
}

static void work(int is_late)
{
    work_as(omp_get_thread_num(), COMMON_SECONDS + is_late * delay);
}

static void region(void)
{
#pragma omp parallel num_threads(THREADS)
    work(omp_get_thread_num() == LATE);
}

static void barrier(void)
{
#pragma omp parallel num_threads(THREADS)
    {
        work(omp_get_thread_num() == LATE);
#pragma omp barrier
        work(0);
    }
}

static void loops(void)
{
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < THREADS; i++)
            work(i == LATE);
#pragma omp for schedule(static)
        for (int i = 0; i < THREADS; i++)
            work(0);
    }
}

static void combined(void)
{
#pragma omp parallel for schedule(guided) num_threads(THREADS)
    for (int i = 0; i < THREADS; i++)
        work(i == LATE);
}

static void sections(void)
{
#pragma omp parallel sections num_threads(THREADS)
    {
#pragma omp section
        work(0);
#pragma omp section
        work(1);
    }
}

static void single(void)
{
#pragma omp parallel num_threads(THREADS)
    {
        int copied = 0;
#pragma omp single copyprivate(copied)
        work(copied = 1);
        work(!copied);
    }
}

// The tasks run inside the closing barrier, and then inside waits for tasks.
static void tasks(void)
{
#pragma omp parallel num_threads(THREADS)
#pragma omp master
    for (int i = 0; i < 3 * THREADS; i++) {
#pragma omp task firstprivate(i)
        work(i == LATE);
    }
}

static void taskloop(void)
{
    long count = 0;
#pragma omp parallel num_threads(THREADS) reduction(task, + : count)
#pragma omp single
    {
#pragma omp taskloop num_tasks(3 * THREADS) in_reduction(+ : count)
        for (int i = 0; i < 3 * THREADS; i++) {
            work(i == LATE);
            count += i;
        }
#pragma omp taskwait
    }
    sum += count;
}

static void locks(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp critical
        work_as(omp_get_thread_num(), delay / 2 / THREADS);
#pragma omp barrier
        omp_set_lock(&lock);
        work_as(omp_get_thread_num(), delay / 2 / THREADS);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

static void serial(void)
{
    work_as(0, delay);
#pragma omp parallel num_threads(THREADS)
    work(0);
}

static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        int outer = omp_get_thread_num();
#pragma omp parallel num_threads(2)
        work_as(2 * omp_get_thread_num() + outer,
                COMMON_SECONDS + (outer == 1 && omp_get_thread_num() == 1) * delay);
    }
}

static void changing(void)
{
#pragma omp parallel num_threads(2)
    work(1);
#pragma omp parallel num_threads(THREADS)
    work(0);
}

static void balanced(void)
{
#pragma omp parallel num_threads(THREADS)
    work(1);
}

static const struct {
    const char *name;
    void (*run)(void);
} ways[] = {{"region", region},     {"barrier", barrier},   {"loops", loops},
            {"combined", combined}, {"sections", sections}, {"single", single},
            {"tasks", tasks},       {"taskloop", taskloop}, {"locks", locks},
            {"serial", serial},     {"nested", nested},     {"changing", changing},
            {"balanced", balanced}};

int main(int argc, char **argv)
{
#ifdef WITH_MPI
    region(); // as a library may have one before MPI starts
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    const char *path = getenv("WORK_LOG");
    log_fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
    if (log_fd >= 0)
        dprintf(log_fd, "%d %d starting %f %f\n", rank * THREADS, ranks * THREADS, now(), now());
    delay = argc > 1 && rank == ranks - 1 ? strtod(argv[1], NULL) / ROUNDS : 0;
    for (int arg = 2; arg < argc; arg++) {
        for (size_t i = 0; i < ROUNDS * sizeof ways / sizeof *ways; i++) {
            if (strcmp(argv[arg], ways[i / ROUNDS].name) != 0)
                continue;
            ways[i / ROUNDS].run();
#ifdef WITH_MPI
            MPI_Barrier(MPI_COMM_WORLD);
#endif
        }
    }
    printf("sum %ld\n", sum);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
