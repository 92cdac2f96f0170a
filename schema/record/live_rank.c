// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/live_rank.h"

#include <unistd.h>

#include "schema/record/rank.h"

// The first `size` bytes of a slot, for the caller to free.
static struct slot *read_slot(int board, uint32_t index, size_t size)
{
    struct slot *slot = g_new(struct slot, 1);
    if (pread(board, slot, size, slot_offset(index)) == (ssize_t)size && !slot->head.solo &&
        (slot->head.stage == SLOT_STARTING ||
         (slot->head.stage >= SLOT_RUNNING && slot->head.stage <= SLOT_EXITED &&
          rank_is_sound(slot))))
        return slot;
    g_free(slot);
    return NULL;
}

bool live_rank_read(int board, uint32_t index, int64_t now_ns, struct live_rank *live)
{
    struct slot *slot = read_slot(board, index, offsetof(struct slot, marks));
    if (!slot)
        return false;
    *live = (struct live_rank){slot->head, .call = CALL_Init, .since_ns = slot->head.begun_ns};
    if (slot->head.stage != SLOT_STARTING) {
        live->waiting = rank_waits(slot, now_ns, &live->since_ns);
        live->paused = slot_state(slot) == STATE_PAUSED;
        live->call = slot->call;
        live->completed_calls = slot->found_polls;
        for (enum call call = 0; call < CALL_COUNT; call++)
            if (call_group(call) != GROUP_POLL)
                live->completed_calls += slot->timers[call].count + slot->other_threads[call].count;
    }
    g_free(slot);
    return true;
}

bool live_rank_place(int board, uint32_t index, int64_t now_ns, struct part *part,
                     struct part_place *place)
{
    struct slot *slot = read_slot(board, index, sizeof *slot);
    bool known = slot && slot->head.stage != SLOT_STARTING &&
                 rank_place(slot, rank_last_state(slot, rank_waits(slot, now_ns, &(int64_t){0})),
                            part, place);
    g_free(slot);
    return known;
}
