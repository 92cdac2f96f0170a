// SPDX-License-Identifier: GPL-2.0-or-later
// The MPI calls that the shim measures. Boards index them by position, so a change to the table
// needs a new BOARD_VERSION; parts hold their names.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Parts hold these numbers: add new ones at the end.
enum call_group {
    GROUP_INIT,
    GROUP_FINALIZE,
    GROUP_POINT_TO_POINT,
    GROUP_COMPLETION,
    GROUP_COLLECTIVE,
    GROUP_ONE_SIDED,
    GROUP_COMMUNICATOR,
    GROUP_NONBLOCKING,
    GROUP_POLL,
    GROUP_IO,
    GROUP_CONTROL,
    GROUP_COLLECTIVE_IO,
    GROUP_COUNT,
};

// Two things that are left out as groups are, though they are no calls.
enum { LEAVE_OUT_THREADS = 29, LEAVE_OUT_SAMPLES };

// Names the groups that are not to be measured.
#define LEAVE_OUT_VARIABLE "WORKVIZ_LEAVE_OUT"

// X(name, words passed in C, words passed in Fortran, group). Fortran adds the error code and the
// length of each string. MPI_Pcontrol passes on what another tool may have been given.
#define MPI_CALLS(X)                                     \
    X(Init, 2, 1, INIT)                                  \
    X(Init_thread, 4, 3, INIT)                           \
    X(Session_init, 3, 4, INIT)                          \
    X(Session_finalize, 1, 2, FINALIZE)                  \
    X(Pcontrol, 6, 6, CONTROL)                           \
    X(Finalize, 0, 1, FINALIZE)                          \
    X(Send, 6, 7, POINT_TO_POINT)                        \
    X(Bsend, 6, 7, POINT_TO_POINT)                       \
    X(Ssend, 6, 7, POINT_TO_POINT)                       \
    X(Rsend, 6, 7, POINT_TO_POINT)                       \
    X(Recv, 7, 8, POINT_TO_POINT)                        \
    X(Mrecv, 5, 6, POINT_TO_POINT)                       \
    X(Sendrecv, 12, 13, POINT_TO_POINT)                  \
    X(Sendrecv_replace, 9, 10, POINT_TO_POINT)           \
    X(Probe, 4, 5, POINT_TO_POINT)                       \
    X(Mprobe, 5, 6, POINT_TO_POINT)                      \
    X(Buffer_detach, 2, 3, POINT_TO_POINT)               \
    X(Buffer_flush, 0, 1, POINT_TO_POINT)                \
    X(Comm_detach_buffer, 3, 4, POINT_TO_POINT)          \
    X(Comm_flush_buffer, 1, 2, POINT_TO_POINT)           \
    X(Session_detach_buffer, 3, 4, POINT_TO_POINT)       \
    X(Session_flush_buffer, 1, 2, POINT_TO_POINT)        \
    X(Wait, 2, 3, COMPLETION)                            \
    X(Waitall, 3, 4, COMPLETION)                         \
    X(Waitany, 4, 5, COMPLETION)                         \
    X(Waitsome, 5, 6, COMPLETION)                        \
    X(Barrier, 1, 2, COLLECTIVE)                         \
    X(Bcast, 5, 6, COLLECTIVE)                           \
    X(Gather, 8, 9, COLLECTIVE)                          \
    X(Gatherv, 9, 10, COLLECTIVE)                        \
    X(Scatter, 8, 9, COLLECTIVE)                         \
    X(Scatterv, 9, 10, COLLECTIVE)                       \
    X(Allgather, 7, 8, COLLECTIVE)                       \
    X(Allgatherv, 8, 9, COLLECTIVE)                      \
    X(Alltoall, 7, 8, COLLECTIVE)                        \
    X(Alltoallv, 9, 10, COLLECTIVE)                      \
    X(Alltoallw, 9, 10, COLLECTIVE)                      \
    X(Reduce, 7, 8, COLLECTIVE)                          \
    X(Allreduce, 6, 7, COLLECTIVE)                       \
    X(Reduce_scatter, 6, 7, COLLECTIVE)                  \
    X(Reduce_scatter_block, 6, 7, COLLECTIVE)            \
    X(Scan, 6, 7, COLLECTIVE)                            \
    X(Exscan, 6, 7, COLLECTIVE)                          \
    X(Neighbor_allgather, 7, 8, COLLECTIVE)              \
    X(Neighbor_allgatherv, 8, 9, COLLECTIVE)             \
    X(Neighbor_alltoall, 7, 8, COLLECTIVE)               \
    X(Neighbor_alltoallv, 9, 10, COLLECTIVE)             \
    X(Neighbor_alltoallw, 9, 10, COLLECTIVE)             \
    X(Barrier_init, 3, 4, COLLECTIVE)                    \
    X(Bcast_init, 7, 8, COLLECTIVE)                      \
    X(Gather_init, 10, 11, COLLECTIVE)                   \
    X(Gatherv_init, 11, 12, COLLECTIVE)                  \
    X(Scatter_init, 10, 11, COLLECTIVE)                  \
    X(Scatterv_init, 11, 12, COLLECTIVE)                 \
    X(Allgather_init, 9, 10, COLLECTIVE)                 \
    X(Allgatherv_init, 10, 11, COLLECTIVE)               \
    X(Alltoall_init, 9, 10, COLLECTIVE)                  \
    X(Alltoallv_init, 11, 12, COLLECTIVE)                \
    X(Alltoallw_init, 11, 12, COLLECTIVE)                \
    X(Reduce_init, 9, 10, COLLECTIVE)                    \
    X(Allreduce_init, 8, 9, COLLECTIVE)                  \
    X(Reduce_scatter_init, 8, 9, COLLECTIVE)             \
    X(Reduce_scatter_block_init, 8, 9, COLLECTIVE)       \
    X(Scan_init, 8, 9, COLLECTIVE)                       \
    X(Exscan_init, 8, 9, COLLECTIVE)                     \
    X(Neighbor_allgather_init, 9, 10, COLLECTIVE)        \
    X(Neighbor_allgatherv_init, 10, 11, COLLECTIVE)      \
    X(Neighbor_alltoall_init, 9, 10, COLLECTIVE)         \
    X(Neighbor_alltoallv_init, 11, 12, COLLECTIVE)       \
    X(Neighbor_alltoallw_init, 11, 12, COLLECTIVE)       \
    X(Win_create, 6, 7, ONE_SIDED)                       \
    X(Win_create_dynamic, 3, 4, ONE_SIDED)               \
    X(Win_allocate, 6, 7, ONE_SIDED)                     \
    X(Win_allocate_shared, 6, 7, ONE_SIDED)              \
    X(Win_free, 1, 2, ONE_SIDED)                         \
    X(Win_set_info, 2, 3, ONE_SIDED)                     \
    X(Win_fence, 2, 3, ONE_SIDED)                        \
    X(Win_start, 3, 4, ONE_SIDED)                        \
    X(Win_complete, 1, 2, ONE_SIDED)                     \
    X(Win_wait, 1, 2, ONE_SIDED)                         \
    X(Win_lock, 4, 5, ONE_SIDED)                         \
    X(Win_lock_all, 2, 3, ONE_SIDED)                     \
    X(Win_unlock, 2, 3, ONE_SIDED)                       \
    X(Win_unlock_all, 1, 2, ONE_SIDED)                   \
    X(Win_flush, 2, 3, ONE_SIDED)                        \
    X(Win_flush_all, 1, 2, ONE_SIDED)                    \
    X(Win_flush_local, 2, 3, ONE_SIDED)                  \
    X(Win_flush_local_all, 1, 2, ONE_SIDED)              \
    X(Comm_dup, 2, 3, COMMUNICATOR)                      \
    X(Comm_dup_with_info, 3, 4, COMMUNICATOR)            \
    X(Comm_create, 3, 4, COMMUNICATOR)                   \
    X(Comm_create_group, 4, 5, COMMUNICATOR)             \
    X(Comm_create_from_group, 5, 7, COMMUNICATOR)        \
    X(Comm_split, 4, 5, COMMUNICATOR)                    \
    X(Comm_split_type, 5, 6, COMMUNICATOR)               \
    X(Comm_free, 1, 2, COMMUNICATOR)                     \
    X(Comm_set_info, 2, 3, COMMUNICATOR)                 \
    X(Comm_accept, 5, 7, COMMUNICATOR)                   \
    X(Comm_connect, 5, 7, COMMUNICATOR)                  \
    X(Comm_join, 2, 3, COMMUNICATOR)                     \
    X(Comm_disconnect, 1, 2, COMMUNICATOR)               \
    X(Comm_spawn, 8, 11, COMMUNICATOR)                   \
    X(Comm_spawn_multiple, 9, 12, COMMUNICATOR)          \
    X(Intercomm_create, 6, 7, COMMUNICATOR)              \
    X(Intercomm_create_from_groups, 8, 10, COMMUNICATOR) \
    X(Intercomm_merge, 3, 4, COMMUNICATOR)               \
    X(Cart_create, 6, 7, COMMUNICATOR)                   \
    X(Cart_sub, 3, 4, COMMUNICATOR)                      \
    X(Graph_create, 6, 7, COMMUNICATOR)                  \
    X(Dist_graph_create, 9, 10, COMMUNICATOR)            \
    X(Dist_graph_create_adjacent, 10, 11, COMMUNICATOR)  \
    X(Isend, 7, 8, NONBLOCKING)                          \
    X(Ibsend, 7, 8, NONBLOCKING)                         \
    X(Issend, 7, 8, NONBLOCKING)                         \
    X(Irsend, 7, 8, NONBLOCKING)                         \
    X(Irecv, 7, 8, NONBLOCKING)                          \
    X(Imrecv, 5, 6, NONBLOCKING)                         \
    X(Isendrecv, 12, 13, NONBLOCKING)                    \
    X(Isendrecv_replace, 9, 10, NONBLOCKING)             \
    X(Send_init, 7, 8, NONBLOCKING)                      \
    X(Bsend_init, 7, 8, NONBLOCKING)                     \
    X(Ssend_init, 7, 8, NONBLOCKING)                     \
    X(Rsend_init, 7, 8, NONBLOCKING)                     \
    X(Recv_init, 7, 8, NONBLOCKING)                      \
    X(Psend_init, 9, 10, NONBLOCKING)                    \
    X(Precv_init, 9, 10, NONBLOCKING)                    \
    X(Pready, 2, 3, NONBLOCKING)                         \
    X(Pready_range, 3, 4, NONBLOCKING)                   \
    X(Pready_list, 3, 4, NONBLOCKING)                    \
    X(Buffer_iflush, 1, 2, NONBLOCKING)                  \
    X(Comm_iflush_buffer, 2, 3, NONBLOCKING)             \
    X(Session_iflush_buffer, 2, 3, NONBLOCKING)          \
    X(Start, 1, 2, NONBLOCKING)                          \
    X(Startall, 2, 3, NONBLOCKING)                       \
    X(Ibarrier, 2, 3, NONBLOCKING)                       \
    X(Ibcast, 6, 7, NONBLOCKING)                         \
    X(Igather, 9, 10, NONBLOCKING)                       \
    X(Igatherv, 10, 11, NONBLOCKING)                     \
    X(Iscatter, 9, 10, NONBLOCKING)                      \
    X(Iscatterv, 10, 11, NONBLOCKING)                    \
    X(Iallgather, 8, 9, NONBLOCKING)                     \
    X(Iallgatherv, 9, 10, NONBLOCKING)                   \
    X(Ialltoall, 8, 9, NONBLOCKING)                      \
    X(Ialltoallv, 10, 11, NONBLOCKING)                   \
    X(Ialltoallw, 10, 11, NONBLOCKING)                   \
    X(Ireduce, 8, 9, NONBLOCKING)                        \
    X(Iallreduce, 7, 8, NONBLOCKING)                     \
    X(Ireduce_scatter, 7, 8, NONBLOCKING)                \
    X(Ireduce_scatter_block, 7, 8, NONBLOCKING)          \
    X(Iscan, 7, 8, NONBLOCKING)                          \
    X(Iexscan, 7, 8, NONBLOCKING)                        \
    X(Ineighbor_allgather, 8, 9, NONBLOCKING)            \
    X(Ineighbor_allgatherv, 9, 10, NONBLOCKING)          \
    X(Ineighbor_alltoall, 8, 9, NONBLOCKING)             \
    X(Ineighbor_alltoallv, 10, 11, NONBLOCKING)          \
    X(Ineighbor_alltoallw, 10, 11, NONBLOCKING)          \
    X(Comm_idup, 3, 4, NONBLOCKING)                      \
    X(Comm_idup_with_info, 4, 5, NONBLOCKING)            \
    X(Win_post, 3, 4, NONBLOCKING)                       \
    X(Win_sync, 1, 2, NONBLOCKING)                       \
    X(Put, 8, 9, NONBLOCKING)                            \
    X(Get, 8, 9, NONBLOCKING)                            \
    X(Accumulate, 9, 10, NONBLOCKING)                    \
    X(Get_accumulate, 12, 13, NONBLOCKING)               \
    X(Fetch_and_op, 7, 8, NONBLOCKING)                   \
    X(Compare_and_swap, 7, 8, NONBLOCKING)               \
    X(Rput, 9, 10, NONBLOCKING)                          \
    X(Rget, 9, 10, NONBLOCKING)                          \
    X(Raccumulate, 10, 11, NONBLOCKING)                  \
    X(Rget_accumulate, 13, 14, NONBLOCKING)              \
    X(Test, 3, 4, POLL)                                  \
    X(Testall, 4, 5, POLL)                               \
    X(Testany, 5, 6, POLL)                               \
    X(Testsome, 5, 6, POLL)                              \
    X(Iprobe, 5, 6, POLL)                                \
    X(Improbe, 6, 7, POLL)                               \
    X(Win_test, 2, 3, POLL)                              \
    X(Request_get_status, 3, 4, POLL)                    \
    X(Request_get_status_all, 4, 5, POLL)                \
    X(Request_get_status_any, 5, 6, POLL)                \
    X(Request_get_status_some, 5, 6, POLL)               \
    X(Parrived, 3, 4, POLL)                              \
    X(File_open, 5, 7, COLLECTIVE_IO)                    \
    X(File_close, 1, 2, COLLECTIVE_IO)                   \
    X(File_sync, 1, 2, COLLECTIVE_IO)                    \
    X(File_set_size, 2, 3, COLLECTIVE_IO)                \
    X(File_preallocate, 2, 3, COLLECTIVE_IO)             \
    X(File_set_view, 6, 8, COLLECTIVE_IO)                \
    X(File_set_info, 2, 3, COLLECTIVE_IO)                \
    X(File_set_atomicity, 2, 3, COLLECTIVE_IO)           \
    X(File_seek_shared, 3, 4, COLLECTIVE_IO)             \
    X(File_read_all, 5, 6, COLLECTIVE_IO)                \
    X(File_read_at_all, 6, 7, COLLECTIVE_IO)             \
    X(File_read_ordered, 5, 6, COLLECTIVE_IO)            \
    X(File_read_all_begin, 4, 5, COLLECTIVE_IO)          \
    X(File_read_all_end, 3, 4, COLLECTIVE_IO)            \
    X(File_read_at_all_begin, 5, 6, COLLECTIVE_IO)       \
    X(File_read_at_all_end, 3, 4, COLLECTIVE_IO)         \
    X(File_read_ordered_begin, 4, 5, COLLECTIVE_IO)      \
    X(File_read_ordered_end, 3, 4, COLLECTIVE_IO)        \
    X(File_write_all, 5, 6, COLLECTIVE_IO)               \
    X(File_write_at_all, 6, 7, COLLECTIVE_IO)            \
    X(File_write_ordered, 5, 6, COLLECTIVE_IO)           \
    X(File_write_all_begin, 4, 5, COLLECTIVE_IO)         \
    X(File_write_all_end, 3, 4, COLLECTIVE_IO)           \
    X(File_write_at_all_begin, 5, 6, COLLECTIVE_IO)      \
    X(File_write_at_all_end, 3, 4, COLLECTIVE_IO)        \
    X(File_write_ordered_begin, 4, 5, COLLECTIVE_IO)     \
    X(File_write_ordered_end, 3, 4, COLLECTIVE_IO)       \
    X(File_read, 5, 6, IO)                               \
    X(File_read_at, 6, 7, IO)                            \
    X(File_read_shared, 5, 6, IO)                        \
    X(File_write, 5, 6, IO)                              \
    X(File_write_at, 6, 7, IO)                           \
    X(File_write_shared, 5, 6, IO)                       \
    X(File_iread, 5, 6, IO)                              \
    X(File_iread_all, 5, 6, IO)                          \
    X(File_iread_at, 6, 7, IO)                           \
    X(File_iread_at_all, 6, 7, IO)                       \
    X(File_iread_shared, 5, 6, IO)                       \
    X(File_iwrite, 5, 6, IO)                             \
    X(File_iwrite_all, 5, 6, IO)                         \
    X(File_iwrite_at, 6, 7, IO)                          \
    X(File_iwrite_at_all, 6, 7, IO)                      \
    X(File_iwrite_shared, 5, 6, IO)                      \
    X(File_delete, 2, 4, IO)

enum call {
#define X(name, ...) CALL_##name,
    MPI_CALLS(X)
#undef X
        CALL_COUNT
};

// Whether a rank inside a call of this group waits.
static inline bool group_blocks(enum call_group group)
{
    return (group >= GROUP_FINALIZE && group <= GROUP_COMMUNICATOR) || group == GROUP_COLLECTIVE_IO;
}

static inline bool group_is_io(enum call_group group)
{
    return group == GROUP_IO || group == GROUP_COLLECTIVE_IO;
}

// Whether a call links its ranks to another MPI_COMM_WORLD.
static inline bool call_links_worlds(enum call call)
{
    return call == CALL_Comm_spawn || call == CALL_Comm_spawn_multiple ||
           call == CALL_Comm_accept || call == CALL_Comm_connect || call == CALL_Comm_join;
}

// Which argument of a poll, from 1, points to the integer that is zero if it found nothing.
static inline int poll_answer_argument(enum call call)
{
    switch (call) {
    case CALL_Test:
    case CALL_Win_test:
    case CALL_Request_get_status:
        return 2;
    case CALL_Testall:
    case CALL_Testsome:
    case CALL_Request_get_status_all:
    case CALL_Request_get_status_some:
    case CALL_Parrived:
        return 3;
    default:
        return 4;
    }
}

const char *call_name(enum call call);
enum call_group call_group(enum call call);

// The enum call_group of an MPI function; -1 for one that the shim does not measure.
int call_group_named(const char *name);

// The word for a group that can be left out; "" for the others.
const char *call_group_word(enum call_group group);

// Sets a bit for each group in a list with commas, which may be NULL. False if a word is unknown.
bool call_groups_parse(const char *list, uint32_t *groups);
