// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/traced_rank.h"

static const char *const sync_calls[SYNC_CALLS] = {
    "MPI_Allreduce",  "MPI_Barrier",  "MPI_Allgather", "MPI_Allgatherv",  "MPI_Alltoall",
    "MPI_Comm_split", "MPI_Comm_dup", "MPI_Init",      "MPI_Init_thread",
};

struct traced_rank *traced_rank_new(void)
{
    struct traced_rank *rank = g_new0(struct traced_rank, 1);
    rank->trace = trace_new();
    for (int i = 0; i < SYNC_CALLS; i++)
        rank->sync_exits_ns[i] = g_array_new(false, false, sizeof(int64_t));
    return rank;
}

void traced_rank_free(void *data)
{
    struct traced_rank *rank = data;
    g_clear_pointer(&rank->trace, trace_free);
    for (int i = 0; i < SYNC_CALLS; i++)
        g_array_unref(rank->sync_exits_ns[i]);
    g_free(rank);
}

void traced_rank_note_exit(struct traced_rank *rank, const char *call, int64_t time_ns)
{
    for (int i = 0; i < SYNC_CALLS; i++)
        if (strcmp(call, sync_calls[i]) == 0)
            g_array_append_val(rank->sync_exits_ns[i], time_ns);
}
