// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/alignment.h"

#include "schema/base/order.h"

// A call that the two made a different number of times cannot be paired.
static bool find_shift(const struct traced_rank *first, struct traced_rank *rank)
{
    g_autoptr(GArray) offsets_ns = g_array_new(false, false, sizeof(int64_t));
    for (int i = 0; i < SYNC_CALLS && (i < SYNC_TIGHT_CALLS || offsets_ns->len == 0); i++) {
        const GArray *theirs = first->sync_exits_ns[i];
        const GArray *own = rank->sync_exits_ns[i];
        for (guint j = 0; own->len == theirs->len && j < own->len; j++) {
            int64_t offset_ns = g_array_index(theirs, int64_t, j) - g_array_index(own, int64_t, j);
            g_array_append_val(offsets_ns, offset_ns);
        }
    }
    guint count = offsets_ns->len;
    g_array_sort(offsets_ns, order_times);
    const int64_t *sorted = (const int64_t *)offsets_ns->data;
    if (count > 0)
        rank->shift_ns = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    return count > 0;
}

bool align_clocks(const GPtrArray *ranks)
{
    bool aligned = true;
    int64_t earliest_ns = 0;
    for (guint i = 1; aligned && i < ranks->len; i++) {
        struct traced_rank *rank = ranks->pdata[i];
        aligned = find_shift(ranks->pdata[0], rank);
        earliest_ns = MIN(earliest_ns, rank->shift_ns);
    }
    EACH_POINTER(struct traced_rank, rank, ranks) {
        rank->shift_ns = aligned ? rank->shift_ns - earliest_ns : 0;
        rank->ended_ns += rank->shift_ns;
        for (guint j = 0; j < rank->trace->events->len; j++) {
            trace_event_at(rank->trace, j)->begin_ns += rank->shift_ns;
            trace_event_at(rank->trace, j)->end_ns += rank->shift_ns;
        }
    }
    return aligned;
}
