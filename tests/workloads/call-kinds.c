// SPDX-License-Identifier: GPL-2.0-or-later
// Makes calls of each kind that can block, checks what they return, and prints how many it made.
#include <mpi.h>
#include <stdio.h>

static int calls;
static int rank;
static int size;

#define COUNTED(call) (calls++, call)

static void expect(int actual, int expected, const char *what)
{
    if (actual != expected) {
        fprintf(stderr, "rank %d: %s gave %d, not %d\n", rank, what, actual, expected);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void point_to_point(int left, int right)
{
    int got = -1;
    MPI_Request request;
    MPI_Status status;
    COUNTED(MPI_Sendrecv(&rank, 1, MPI_INT, right, 7, &got, 1, MPI_INT, left, 7, MPI_COMM_WORLD,
                         &status));
    expect(got * 100 + status.MPI_TAG, left * 100 + 7, "MPI_Sendrecv");

    COUNTED(MPI_Isend(&rank, 1, MPI_INT, left, 8, MPI_COMM_WORLD, &request));
    COUNTED(MPI_Probe(right, 8, MPI_COMM_WORLD, &status));
    COUNTED(MPI_Recv(&got, 1, MPI_INT, right, 8, MPI_COMM_WORLD, &status));
    COUNTED(MPI_Wait(&request, &status));
    expect(got, right, "MPI_Recv");
}

static void neighbourhood(int left, int right)
{
    MPI_Comm ring;
    MPI_Comm half;
    int got[2] = {-1, -1};
    COUNTED(MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &ring));
    COUNTED(MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, ring));
    expect(got[0] * 100 + got[1], left * 100 + right, "MPI_Neighbor_allgather");

    COUNTED(MPI_Comm_split(ring, rank % 2, rank, &half));
    COUNTED(MPI_Allreduce(&(int){1}, got, 1, MPI_INT, MPI_SUM, half));
    expect(got[0], size / 2, "MPI_Allreduce");
    COUNTED(MPI_Comm_free(&half));
    COUNTED(MPI_Comm_free(&ring));
}

static void one_sided(int left, int right)
{
    MPI_Win window;
    int *exposed = NULL;
    COUNTED(MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window));
    COUNTED(MPI_Win_fence(0, window));
    COUNTED(MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, window));
    COUNTED(MPI_Win_fence(0, window));
    expect(*exposed, left, "MPI_Put");
    COUNTED(MPI_Win_free(&window));
}

int main(int argc, char **argv)
{
    int provided = 0;
    COUNTED(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int left = (rank + size - 1) % size;
    int right = (rank + 1) % size;
    point_to_point(left, right);
    neighbourhood(left, right);
    one_sided(left, right);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    expect(COUNTED(MPI_Send(&rank, 1, MPI_INT, size, 0, MPI_COMM_WORLD)) != MPI_SUCCESS, 1,
           "a bad MPI_Send");
    COUNTED(MPI_Finalize());
    if (rank == 0)
        printf("%d\n", calls * size);
    return 0;
}
