// SPDX-License-Identifier: GPL-2.0-or-later
// A look at one slot of a live board. Its user wrote it, so nothing in it is more than a claim.
#pragma once

#include "schema/abi/board.h"
#include "schema/record/part.h"

struct live_rank {
    struct slot_head head;
    bool waiting; // in a call, or by polling
    bool paused;
    enum call call;           // the one it waits in, or last waited in
    int64_t since_ns;         // when its present wait or work began
    uint64_t completed_calls; // on all threads, without the polls that found nothing
};

// Reads 6 KiB. `now_ns` is board time. False unless the rank has entered MPI_Init and makes sense.
bool live_rank_read(int board, uint32_t index, int64_t now_ns, struct live_rank *live);

// Where the rank waits (a place before a call), or else was last seen (a kernel or region, or a
// place after a call). Reads the whole slot; the place's strings are the part's.
bool live_rank_place(int board, uint32_t index, int64_t now_ns, struct part *part,
                     struct part_place *place);
