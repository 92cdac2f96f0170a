// SPDX-License-Identifier: GPL-2.0-or-later
// A meeting is a barrier or a small allreduce of all of a run's ranks, which they leave at nearly
// one moment. Each rank numbers its meetings, and keeps the times of the same sample of them.
#pragma once

#include "schema/abi/instant.h"

enum { MEETINGS_KEPT = 64 };

struct meeting {
    int64_t number;
    int64_t entered_ns;
    int64_t left_ns; // 0 for a free entry
    uint32_t site;   // the mark state of the call's
};

// Numbers are cut into cells as time is, and one of each cell is kept.
struct meetings {
    int64_t count;
    int64_t due; // the number of the next that is kept
    uint32_t level;
    struct meeting kept[MEETINGS_KEPT]; // by cell
};

// Counts the meeting that is due, and keeps its times.
static inline void meetings_keep(struct meetings *meetings, int64_t entered_ns, int64_t left_ns,
                                 unsigned site)
{
    int64_t number = meetings->count++;
    int64_t cell = cell_of(meetings->level, number);
    meetings->kept[cell % MEETINGS_KEPT] = (struct meeting){number, entered_ns, left_ns, site};
    if (++cell == MEETINGS_KEPT) {
        unsigned finer = meetings->level++;
        for (cell = 0; cell < MEETINGS_KEPT / 2; cell++)
            meetings->kept[cell] = meetings->kept[cell_descend(finer + 1, cell, finer)];
        for (int64_t i = cell; i < MEETINGS_KEPT; i++)
            meetings->kept[i].left_ns = 0;
    }
    meetings->due = cell_descend(meetings->level, cell, 0);
}
