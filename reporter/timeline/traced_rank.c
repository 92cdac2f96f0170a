// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/traced_rank.h"

#include "schema/base/order.h"

static const char *const meeting_calls[] = {
    "MPI_Allreduce",  "MPI_Barrier",  "MPI_Allgather", "MPI_Allgatherv",  "MPI_Alltoall",
    "MPI_Comm_split", "MPI_Comm_dup", "MPI_Init",      "MPI_Init_thread", NULL,
};

// The calls from here on need not end together, so they serve only where there are no others.
enum { FIRST_LOOSE_CALL = 5 };

struct traced_rank *traced_rank_new(void)
{
    struct traced_rank *rank = g_new0(struct traced_rank, 1);
    rank->trace = trace_new();
    rank->meetings = g_array_new(false, false, sizeof(struct meeting));
    return rank;
}

void traced_rank_free(void *data)
{
    struct traced_rank *rank = data;
    g_clear_pointer(&rank->trace, trace_free);
    g_array_unref(rank->meetings);
    g_free(rank);
}

bool is_meeting(const char *call)
{
    return g_strv_contains(meeting_calls, call);
}

static GArray *exits_of(const struct traced_rank *rank, const char *call)
{
    GArray *exits_ns = g_array_new(false, false, sizeof(int64_t));
    for (guint i = 0; i < rank->meetings->len; i++) {
        const struct meeting *meeting = &g_array_index(rank->meetings, struct meeting, i);
        if (strcmp(meeting->name, call) == 0)
            g_array_append_val(exits_ns, meeting->exit_ns);
    }
    return exits_ns;
}

// A call that the two made a different number of times cannot be paired.
static bool find_shift(const struct traced_rank *first, struct traced_rank *rank)
{
    g_autoptr(GArray) offsets_ns = g_array_new(false, false, sizeof(int64_t));
    for (int i = 0; meeting_calls[i] && (i < FIRST_LOOSE_CALL || offsets_ns->len == 0); i++) {
        g_autoptr(GArray) theirs = exits_of(first, meeting_calls[i]);
        g_autoptr(GArray) own = exits_of(rank, meeting_calls[i]);
        for (guint j = 0; own->len == theirs->len && j < own->len; j++) {
            int64_t offset_ns = g_array_index(theirs, int64_t, j) - g_array_index(own, int64_t, j);
            g_array_append_val(offsets_ns, offset_ns);
        }
    }
    guint count = offsets_ns->len;
    g_array_sort(offsets_ns, order_times);
    if (count > 0)
        rank->shift_ns = (g_array_index(offsets_ns, int64_t, (count - 1) / 2) +
                          g_array_index(offsets_ns, int64_t, count / 2)) /
                         2;
    return count > 0;
}

bool traced_ranks_align(const GPtrArray *ranks)
{
    bool aligned = true;
    int64_t earliest_ns = 0;
    for (guint i = 1; aligned && i < ranks->len; i++) {
        struct traced_rank *rank = ranks->pdata[i];
        aligned = find_shift(ranks->pdata[0], rank);
        earliest_ns = MIN(earliest_ns, rank->shift_ns);
    }
    for (guint i = 0; i < ranks->len; i++) {
        struct traced_rank *rank = ranks->pdata[i];
        rank->shift_ns = aligned ? rank->shift_ns - earliest_ns : 0;
        rank->ended_ns += rank->shift_ns;
        for (guint j = 0; j < rank->trace->events->len; j++) {
            struct trace_event *event = &g_array_index(rank->trace->events, struct trace_event, j);
            event->begin_ns += rank->shift_ns;
            event->end_ns += rank->shift_ns;
        }
    }
    return aligned;
}
