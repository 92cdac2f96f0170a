// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/roles.h"

// A rank that works for less of the others' time is idle, whatever it calls.
#define LEAST_WORK 0.02

void roles_add(struct roles *roles, const struct part_rank *rank, bool is_first_thread)
{
    unsigned i = 0;
    while (i < MIN(roles->count, MOST_ROLES) && roles->all[i].habits != rank->habits)
        i++;
    roles->count = MAX(roles->count, i + 1);
    if (i == MOST_ROLES)
        return;
    struct role *role = &roles->all[i];
    role->habits = rank->habits;
    role->ranks += is_first_thread;
    role->useful_ns +=
        is_first_thread ? (uint64_t)(part_rank_running_ns(rank) - rank->waiting_ns) : 0;
    role->waiting_ns += (uint64_t)rank->waiting_ns;
}

static double mean_work(const struct role *role)
{
    return (double)role->useful_ns / (double)role->ranks;
}

struct role roles_apart(const struct roles *roles)
{
    struct role apart = {0};
    const struct role *end = roles->all + (roles->count > MOST_ROLES ? 0 : roles->count);
    const struct role *most = roles->all;
    uint64_t ranks = 0;
    for (const struct role *role = roles->all; role < end; role++) {
        most = role->ranks > most->ranks ? role : most;
        ranks += role->ranks;
    }
    for (const struct role *role = roles->all; role < end && 3 * most->ranks >= 2 * ranks; role++) {
        if (role->habits == 0 || mean_work(role) >= mean_work(most) ||
            mean_work(role) < LEAST_WORK * mean_work(most))
            continue;
        apart.ranks += role->ranks;
        apart.waiting_ns += role->waiting_ns;
    }
    return apart;
}
