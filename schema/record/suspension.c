// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/suspension.h"

#include "schema/record/rank.h"

enum { MOST_CELLS_BACK = 256 };

static unsigned state_at(const struct slot *slot, int64_t time_ns)
{
    return mark_state(marks_at(&slot->marks, cell_of(marks_level(&slot->marks), time_ns)));
}

// The call that the last work before a time led up to; CALL_COUNT if that is unknown.
static enum call call_after_work(const struct slot *slot, int64_t time_ns)
{
    unsigned level = marks_level(&slot->marks);
    int64_t cell = cell_of(level, time_ns);
    int64_t first = MAX(cell_of(level, slot->marks.origin_ns), cell - MOST_CELLS_BACK);
    while (cell > first && !mark_works(marks_at(&slot->marks, cell)))
        cell--;
    unsigned place = mark_state(marks_at(&slot->marks, cell)) - STATE_FIRST_PLACE;
    return place < slot->place_count ? MIN(slot->places[place].call, CALL_COUNT) : CALL_COUNT;
}

// Marks do not say in which call a rank waited, so it is one that took long enough: the one that
// they point to, or else the longest.
static enum call call_waited_in(const struct slot *slot, const int64_t own_ns[CALL_COUNT],
                                struct interval stop)
{
    int64_t half_ns = (stop.to_ns - stop.from_ns) / 2;
    enum call call = call_after_work(slot, stop.from_ns);
    if (call < CALL_COUNT && own_ns[call] > half_ns)
        return call;
    call = 0;
    for (enum call other = 0; other < CALL_COUNT; other++)
        call = own_ns[other] > own_ns[call] ? other : call;
    return call;
}

static void take(int64_t *total_ns, int64_t ns)
{
    *total_ns -= MIN(*total_ns, ns);
}

void suspension_discount(const GArray *suspensions, const struct slot *slot, struct part_rank *rank,
                         struct part_call calls[CALL_COUNT])
{
    if (suspensions->len == 0)
        return;
    int64_t own_ns[CALL_COUNT];
    for (enum call call = 0; call < CALL_COUNT; call++)
        own_ns[call] =
            call_group(call) == GROUP_INIT ? 0 : rank_timer_ns(slot, slot->timers[call].ticks);

    for (guint i = 0; i < suspensions->len; i++) {
        struct interval stop = g_array_index(suspensions, struct interval, i);
        stop =
            (struct interval){MAX(stop.from_ns, rank->ready_ns), MIN(stop.to_ns, rank->ended_ns)};
        int64_t ns = stop.to_ns - stop.from_ns;
        if (ns <= 0)
            continue;
        rank->suspended_ns += ns;
        int64_t middle_ns = stop.from_ns + ns / 2;
        unsigned state = state_at(slot, middle_ns);
        if (state == STATE_PAUSED)
            take(&rank->paused_ns, ns);
        if (state != STATE_WAITING)
            continue;

        take(&rank->waiting_ns, ns);
        bool last = rank->end == RANK_ENDED_WAITING && rank->since_ns <= middle_ns;
        enum call call = last ? slot->call : call_waited_in(slot, own_ns, stop);
        int64_t call_ns = last ? ns : MIN(ns, own_ns[call]);
        take(&calls[call].ns, call_ns);
        take(&own_ns[call], last ? 0 : call_ns);
    }

    int64_t running_ns = rank->ended_ns - rank->ready_ns - rank->suspended_ns;
    rank->paused_ns = MIN(rank->paused_ns, running_ns);
    rank->waiting_ns = MIN(rank->waiting_ns, running_ns - rank->paused_ns);
    rank->io_ns = MIN(rank->io_ns, running_ns);
}
