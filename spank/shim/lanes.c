// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/lanes.h"

#include <errno.h>
#include <sys/mman.h>

#include "schema/abi/instant.h"
#include "spank/shim/claim.h"
#include "spank/shim/places.h"

enum { CPU_READING_GAP_NS = 20 * 1000 * 1000 };

struct seat seats[TEAM_MOST_THREADS];

struct reading lanes_origin;

static atomic_uint seats_used;

bool lane_open(struct seat *seat)
{
    struct reading start = lanes_origin;
    uint32_t number = (uint32_t)(seat - seats);
    int saved_errno = errno;
    struct lane *lane = seat->lane ? seat->lane : claim_lane();
    errno = saved_errno;
    if (!lane)
        return false;
    for (unsigned used = seats_used;
         used <= number && !atomic_compare_exchange_weak(&seats_used, &used, number + 1);)
        continue;
    lane->head = (struct lane_head){claim_index(),
                                    number,
                                    .since = start.ticks << 1 | (number == 0),
                                    .anchor_ticks = start.ticks,
                                    .anchor_ns = start.ns,
                                    .ns_per_tick = 1};
    marks_start(&lane->marks, start.ns);
    __atomic_store_n(&lane->head.ready_ns, start.ns, __ATOMIC_RELEASE);
    seat->lane = lane;
    return true;
}

static void add_cpu_time(struct lane_head *head, int64_t now_ns)
{
    static THREAD_LOCAL int64_t read_at_ns;
    static THREAD_LOCAL int64_t used_ns;
    if (now_ns - read_at_ns < CPU_READING_GAP_NS)
        return;
    int64_t before_ns = used_ns;
    read_at_ns = now_ns;
    used_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    head->cpu_ns += used_ns - before_ns;
}

static unsigned state_of(struct stop stop)
{
    unsigned state = stop.site ? place_before_stop(stop.point, stop.site) : STATE_WORKING;
    return state == STATE_WORKING && stop.point != POINT_FORK ? STATE_IN_TEAM : state;
}

void lane_mark_end(struct seat *seat, uint64_t ticks, struct stop stop)
{
    struct lane_head *head = &seat->lane->head;
    struct reading now = counter_read();
    double rate = counter_ns_per_tick(now);
    int64_t since_ns = lane_since_ns(head);
    int64_t ns = now.ns - (int64_t)((double)(int64_t)(now.ticks - ticks) * rate);
    ns = ns > since_ns ? ns : since_ns;
    marks_fill(&seat->lane->marks, head->since & 1 ? state_of(stop) : STATE_WAITING, since_ns, ns);

    int64_t ahead_ns = marks_next_instant(&seat->lane->marks) - ns;
    ahead_ns = ahead_ns < ANCHOR_LIFE_NS ? ahead_ns : ANCHOR_LIFE_NS;
    head->anchor_ticks = ticks;
    head->anchor_ns = ns;
    head->ns_per_tick = rate;
    head->deadline = ticks + (ahead_ns > 0 ? (uint64_t)((double)ahead_ns / rate) : 0);
    if (seat == seats) {
        sampler_visit(&rank_sampler);
    } else {
        add_cpu_time(head, now.ns);
        sampler_visit(&seat->sampler);
    }
}

void lanes_finish(void)
{
    for (unsigned i = 1; i < seats_used; i++)
        sampler_finish(&seats[i].sampler);
}

void lanes_forget(void)
{
    for (unsigned i = 0; i < seats_used; i++) {
        if (seats[i].lane)
            munmap(seats[i].lane, sizeof *seats[i].lane);
        seats[i] = (struct seat){0};
    }
}
