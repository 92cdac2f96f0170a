// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/rank.h"

// No counter is slower than 1 MHz or faster than 100 GHz.
#define MOST_NS_PER_TICK 1e3
#define LEAST_NS_PER_TICK 1e-2

// Keeps the sums over a whole board within what a part can hold.
#define MOST_PER_RANK (INT64_C(1) << 61)

bool rank_outline(const struct slot_head *head, const struct part *part, int64_t gone_ns,
                  struct part_rank *rank)
{
    uint32_t stage = head->stage;
    if (stage < SLOT_RUNNING || stage > SLOT_EXITED || head->rank >= head->world_size ||
        head->world_size > RUN_MOST_RANKS || head->begun_ns < part->opened_ns ||
        head->ready_ns < head->begun_ns || head->ready_ns > part->closed_ns)
        return false;

    int64_t ended_ns = stage == SLOT_RUNNING ? gone_ns : head->ended_ns;
    *rank = (struct part_rank){
        .rank = head->rank,
        .begun_ns = head->begun_ns,
        .ready_ns = head->ready_ns,
        .ended_ns = CLAMP(ended_ns, head->ready_ns, part->closed_ns),
    };
    return true;
}

static int64_t timer_ns(const struct slot *slot, uint64_t ticks)
{
    double ns = (double)(int64_t)ticks * slot->ns_per_tick;
    return (int64_t)CLAMP(ns, 0, (double)MOST_PER_RANK);
}

static void add_ns(int64_t *sum, int64_t ns, int64_t most)
{
    *sum = MIN(*sum + MIN(ns, most), most);
}

static void add_timers(const struct slot *slot, int64_t open_call_ns, struct part_rank *rank,
                       struct part_call calls[CALL_COUNT])
{
    int64_t running_ns = rank->ended_ns - rank->ready_ns;
    add_ns(&rank->waiting_ns, timer_ns(slot, slot->polling_ticks), running_ns);
    for (enum call call = 0; call < CALL_COUNT; call++) {
        bool open = rank->end == RANK_ENDED_WAITING && call == slot->call;
        int64_t own_ns = timer_ns(slot, slot->timers[call].ticks);
        add_ns(&own_ns, open ? open_call_ns : 0, MOST_PER_RANK);
        if (group_blocks(call_group(call)))
            add_ns(&rank->waiting_ns, own_ns, running_ns);
        else if (open)
            add_ns(&rank->waiting_ns, open_call_ns, running_ns);
        if (call_group(call) == GROUP_IO)
            add_ns(&rank->io_ns, own_ns, running_ns);

        calls[call].count += slot->timers[call].count + slot->other_threads[call].count + open;
        add_ns(&calls[call].ns, own_ns, MOST_PER_RANK);
        add_ns(&calls[call].ns, timer_ns(slot, slot->other_threads[call].ticks), MOST_PER_RANK);
    }
}

bool rank_complete(struct slot *slot, unsigned level, struct part_rank *rank,
                   struct part_call calls[CALL_COUNT])
{
    if (!marks_valid(&slot->marks) || marks_level(&slot->marks) > level ||
        slot->marks.origin_ns != rank->ready_ns || slot->call >= CALL_COUNT ||
        slot->place_count > SLOT_PLACES ||
        !(slot->ns_per_tick >= LEAST_NS_PER_TICK && slot->ns_per_tick <= MOST_NS_PER_TICK))
        return false;

    slot->anchor_ns = CLAMP(slot->anchor_ns, rank->ready_ns, rank->ended_ns);
    int64_t since_ns = MIN(slot_since_ns(slot), rank->ended_ns);
    bool waiting = slot->since & 1;
    marks_coarsen(&slot->marks, level);
    marks_fill(&slot->marks, waiting ? STATE_WAITING : STATE_LAST_STRETCH, since_ns,
               rank->ended_ns);

    rank->last_call = call_name(slot->call);
    if (waiting)
        rank->end = RANK_ENDED_WAITING;
    else
        rank->end = slot->timers[CALL_Finalize].count ? RANK_FINISHED : RANK_ENDED_WORKING;
    add_timers(slot, rank->ended_ns - since_ns, rank, calls);
    return true;
}

bool rank_place(const struct slot *slot, unsigned state, struct part *part,
                struct part_place *place)
{
    if (state == STATE_LAST_STRETCH) {
        *place = (struct part_place){PLACE_AFTER_CALL, call_name(slot->call), .object = "",
                                     .build_id = ""};
        return true;
    }
    if (state < STATE_FIRST_PLACE || state - STATE_FIRST_PLACE >= slot->place_count)
        return false;

    const struct slot_place *own = &slot->places[state - STATE_FIRST_PLACE];
    if (own->call >= CALL_COUNT || own->text >= SLOT_TEXT_BYTES)
        return false;
    size_t most_bytes = MIN(SLOT_TEXT_BYTES - own->text, SLOT_PATH_BYTES);
    *place = (struct part_place){
        .kind = PLACE_BEFORE_CALL,
        .name = call_name(own->call),
        .object = part_string(part, slot->text + own->text, most_bytes),
        .offset = own->offset,
        .build_id = "",
    };
    return true;
}
