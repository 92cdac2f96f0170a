// SPDX-License-Identifier: GPL-2.0-or-later
// Ways in which two ranks wait, pause and end. Rank 1 is late by SECONDS.
// Usage: ways WAY SECONDS, with a WAY from the table at the end.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work_log.h"

// The analyser knows no way to complete a request but MPI_Wait.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

static const char *program;
static int rank;
static double seconds;

static void be_late(void)
{
    usleep((useconds_t)(rank * seconds * 1e6));
}

// Rank 0 waits for rank 1's message by a poll that sets `done`.
#define POLL_FOR(prepare, poll, finish)                       \
    do {                                                      \
        int done = 0;                                         \
        be_late();                                            \
        if (rank == 1) {                                      \
            MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD); \
        } else {                                              \
            WAITING(for (prepare; !done;)(poll));             \
            (finish);                                         \
        }                                                     \
        WAITING(MPI_Barrier(MPI_COMM_WORLD));                 \
    } while (0)

// Nine times.
static void polls(void)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;
    int index = 0;
#define POST MPI_Irecv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request)
    POLL_FOR(POST, MPI_Test(&request, &done, &status), (void)0);
    POLL_FOR(POST, MPI_Testall(1, &request, &done, &status), (void)0);
    POLL_FOR(POST, MPI_Testany(1, &request, &index, &done, &status), (void)0);
    POLL_FOR(POST, MPI_Testsome(1, &request, &done, &index, &status), (void)0);
    POLL_FOR(POST, MPI_Request_get_status(request, &done, &status), MPI_Wait(&request, &status));
    POLL_FOR((void)0, MPI_Iprobe(1, 0, MPI_COMM_WORLD, &done, &status),
             MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &status));
    POLL_FOR((void)0, MPI_Improbe(1, 0, MPI_COMM_WORLD, &done, &message, &status),
             MPI_Mrecv(NULL, 0, MPI_INT, &message, &status));
    POLL_FOR((void)0,
             done = MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &status) == MPI_SUCCESS,
             (void)0);

    MPI_Win window;
    MPI_Group world;
    MPI_Group other;
    void *memory = NULL;
    WAITING(MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window));
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, (int[]){1 - rank}, &other);
    be_late();
    if (rank == 1) {
        WAITING(MPI_Win_start(other, 0, window));
        WAITING(MPI_Win_complete(window));
    } else {
        MPI_Win_post(other, 0, window);
        WAITING(for (int done = 0; !done;) MPI_Win_test(window, &done));
    }
    WAITING(MPI_Win_free(&window));
}

// Late three times, of which the first and the last are measured.
static void paused(void)
{
    for (int level = 0; level < 3; level++) {
        be_late();
        if (level == 1) {
            MPI_Barrier(MPI_COMM_WORLD);
            work_log_add("paused", work_log_now());
        } else {
            WAITING(MPI_Barrier(MPI_COMM_WORLD));
        }
        MPI_Pcontrol(level);
    }
    MPI_Pcontrol(0);
}

static void sleep_in_handler(MPI_File *file, int *error, ...)
{
    (void)file;
    (void)error;
    be_late();
}

static MPI_File open_file(MPI_Comm comm, const char *path)
{
    MPI_File file;
    MPI_Errhandler handler;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    WAITING(MPI_File_open(comm, path, mode, MPI_INFO_NULL, &file));
    MPI_File_create_errhandler(sleep_in_handler, &handler);
    MPI_File_set_errhandler(file, handler);
    return file;
}

// The error handler makes a call last. Rank 1 is late in a call of its own, and in a collective one
// on a file of its own; then both ranks spend that time in a collective call.
static void io(void)
{
    int read = -1;
    MPI_File file = open_file(MPI_COMM_WORLD, "ways.data");
    MPI_File own = open_file(MPI_COMM_SELF, rank ? "ways.1" : "ways.0");
    MPI_Offset offset = rank * (MPI_Offset)sizeof rank;
    WAITING(MPI_File_write_at_all(file, offset, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    MPI_File_read_at(file, offset, &read, 1, MPI_INT, MPI_STATUS_IGNORE);
    if (read != rank)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_File_read_at(file, 0, &read, -1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_all(own, &read, -1, MPI_INT, MPI_STATUS_IGNORE);
    WAITING(MPI_Barrier(MPI_COMM_WORLD));
    rank = 1;
    WAITING(MPI_File_write_all(file, &read, -1, MPI_INT, MPI_STATUS_IGNORE));
    MPI_File_close(&own);
    WAITING(MPI_File_close(&file));
}

#define LATE_FOR(call) \
    do {               \
        be_late();     \
        WAITING(call); \
    } while (0)

// Late for seven calls.
static void collective_io(void)
{
    MPI_Status status;
    int read = 0;
    be_late();
    MPI_File file = open_file(MPI_COMM_WORLD, "ways.data");
    LATE_FOR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    LATE_FOR(MPI_File_write_at_all(file, rank, &rank, 1, MPI_INT, &status));
    LATE_FOR(MPI_File_read_all_begin(file, &read, 1, MPI_INT));
    WAITING(MPI_File_read_all_end(file, &read, &status));
    LATE_FOR(MPI_File_seek_shared(file, 0, MPI_SEEK_SET));
    LATE_FOR(MPI_File_set_atomicity(file, 1));
    LATE_FOR(MPI_File_close(&file));
}

static void spawn(void)
{
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){"spawn", "0", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &others, MPI_ERRCODES_IGNORE);
    MPI_Barrier(others);
    MPI_Comm_disconnect(&others);
}

static void frequent(void)
{
    MPI_Request request;
    be_late();
    for (int i = 0; i < 100000; i++) {
        MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
        PMPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void end_by(void (*end)(void))
{
    be_late();
    WAITING(MPI_Barrier(MPI_COMM_WORLD));
    if (rank == 0)
        end();
    WAITING(MPI_Barrier(MPI_COMM_WORLD));
}

static void call_exit(void)
{
    exit(7);
}

static void call_abort(void)
{
    MPI_Abort(MPI_COMM_WORLD, 7);
}

static void be_killed(void)
{
    raise(SIGKILL);
}

static void sleep_on(void)
{
    puts("sleeping");
    fflush(stdout);
    pause();
}

#if MPI_VERSION >= 4
static void large(void)
{
    int sum = 0;
    be_late();
    WAITING(MPI_Allreduce_c(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    WAITING(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    if (sum != 2)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

// Late twice: for a persistent collective, and for a partition.
static void persistent(void)
{
    MPI_Request request;
    int got = rank;
    be_late();
    WAITING(MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request));
    MPI_Start(&request);
    WAITING(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Request_free(&request);

    if (rank == 1)
        MPI_Psend_init(&got, 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(&got, 1, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    be_late();
    if (rank == 1)
        MPI_Pready(0, request);
    WAITING(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Request_free(&request);
    if (got != 1)
        MPI_Abort(MPI_COMM_WORLD, 1);
}
#endif

#ifdef MPI_SESSION_NULL
static int session(void)
{
    MPI_Session own;
    MPI_Group group;
    MPI_Comm all;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
    MPI_Group_from_session_pset(own, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "ways", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Comm_rank(all, &rank);
    work_log_start(rank, 2);
    be_late();
    WAITING(MPI_Barrier(all));
    WAITING(MPI_Comm_free(&all));
    MPI_Group_free(&group);
    WAITING(MPI_Session_finalize(&own));
    return 0;
}
#endif

static const struct {
    const char *name;
    void (*run)(void);
    void (*end)(void);
} ways[] = {
    {"polls", polls, NULL},
    {"paused", paused, NULL},
    {"io", io, NULL},
    {"frequent", frequent, NULL},
    {"exit", NULL, call_exit},
    {"abort", NULL, call_abort},
    {"kill", NULL, be_killed},
    {"sleep", NULL, sleep_on},
    {"collective-io", collective_io, NULL},
    {"spawn", spawn, NULL},
#if MPI_VERSION >= 4
    {"large", large, NULL},
    {"persistent", persistent, NULL},
#endif
};

// Exits with 77 for a way that this MPI lacks.
int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    program = argv[0];
    seconds = strtod(argv[2], NULL);
#ifdef MPI_SESSION_NULL
    if (strcmp(argv[1], "session") == 0)
        return session();
#endif
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) != 0)
            continue;
        MPI_Init(&argc, &argv);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        work_log_start(rank, 2);
        ways[i].run ? ways[i].run() : end_by(ways[i].end);
        WAITING(MPI_Finalize());
        return 0;
    }
    return 77;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
