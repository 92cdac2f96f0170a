// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/team.h"

#include "spank/shim/places.h"

THREAD_LOCAL struct member member;

static THREAD_LOCAL bool owns_solo;
static atomic_uint seats_taken; // none from here on has been taken by a nested region

void team_own_solo(void)
{
    owns_solo = true;
}

void team_give_up(void)
{
    if (measured.slot)
        measured.slot->team.unseen = 1;
}

bool team_fork(struct region *region, const void *site, unsigned most_threads)
{
    const struct slot *slot = measured.slot;
    *region = (struct region){site, REGION_NESTED, member.first_seat,
                              .outer_site = member.region_site, .was_alone = member.alone};
    if (member.seat)
        return true;
    region->kind = REGION_IGNORED;
    if (most_threads < 2 || !slot || slot->team.unseen)
        return false;
    bool owns = slot->head.solo ? owns_solo : gate & GATE_OWNER;
    region->kind = owns ? REGION_OUTER : REGION_FOREIGN;
    region->begun_ticks = owns ? 0 : counter_ticks();
    return true;
}

static struct seat *take_seat(const struct region *region)
{
    for (uint32_t i = region->first_seat; i < TEAM_MOST_THREADS; i++) {
        const void *nobody = NULL;
        if (!atomic_compare_exchange_strong(&seats[i].region, &nobody, region))
            continue;
        for (unsigned taken = seats_taken;
             taken <= i && !atomic_compare_exchange_weak(&seats_taken, &taken, i + 1);)
            continue;
        return &seats[i];
    }
    return NULL;
}

// What came before the thread's last MPI call has that call's place, which is in the slot.
static void end_serial_code(const struct region *region, uint64_t now)
{
    struct slot *slot = measured.slot;
    const struct lane_head *head = &seats->lane->head;
    uint64_t last_call = slot->since >> 2;
    if (UNLIKELY(now >= head->deadline) && last_call > head->since >> 1 && last_call < now)
        lane_change(seats, last_call, (struct stop){NULL, POINT_FORK}, true);
    lane_change(seats, now, (struct stop){region->site, POINT_FORK}, true);
    slot->team.region = (uint16_t)place_before_stop(POINT_JOIN, region->site);
    if (slot->head.solo)
        slot->site = slot->team.region;
    if (slot->team.region == STATE_WORKING)
        slot->team.region = STATE_IN_TEAM;
}

void team_enter(const struct region *region, unsigned number, unsigned size)
{
    bool outer = region && region->kind == REGION_OUTER && size != 1;
    bool nested = region && region->kind == REGION_NESTED;
    if (nested && number == 0) {
        member.region_site = region->site;
        member.alone = size == 1;
        return;
    }
    member = (struct member){0};
    if (!outer && !nested)
        return;
    struct seat *seat = nested                       ? take_seat(region)
                        : number < TEAM_MOST_THREADS ? &seats[number]
                                                     : NULL;
    if (UNLIKELY(!seat || (!lane_is_open(seat) && !lane_open(seat)))) {
        team_give_up();
        return;
    }
    member = (struct member){seat, region->site, .first_seat = outer ? size : region->first_seat};
    if (seat == seats) {
        end_serial_code(region, counter_ticks());
        return;
    }
    // Nested teams get new threads each time.
    if (outer && UNLIKELY(!sampler_is_own(&seat->sampler)))
        sampler_start(&seat->sampler, &seat->lane->spots);
    lane_change(seat, counter_ticks(), (struct stop){0}, true);
}

void team_join(const struct region *region)
{
    if (!measured.slot) // in a child that the region forked
        return;
    if (region->kind == REGION_FOREIGN)
        measured.slot->team.foreign_ticks += counter_ticks() - region->begun_ticks;
    team_resume();
    member.region_site = region->outer_site;
    member.alone = region->was_alone;
    if (region->kind == REGION_OUTER) {
        member.seat = NULL;
        measured.slot->team.region = 0;
    }
    for (uint32_t i = region->first_seat; region->kind == REGION_NESTED && i < seats_taken; i++)
        if (atomic_load_explicit(&seats[i].region, memory_order_relaxed) == region)
            seats[i].region = NULL;
}
