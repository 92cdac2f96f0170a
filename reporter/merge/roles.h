// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the ranks of a run that have a role of their own, such as a server of files, and whose
// waiting is therefore by design. doc/ledger.md has the rule.
#pragma once

#include "schema/record/part.h"

enum { MOST_ROLES = 8 };

struct role {
    uint32_t habits;
    uint64_t ranks;
    __uint128_t useful_ns;
    __uint128_t waiting_ns;
};

struct roles {
    unsigned count; // MOST_ROLES + 1 once there are too many to tell
    struct role all[MOST_ROLES];
};

// Once for each of the rank's threads, as they all wait while it does.
void roles_add(struct roles *roles, const struct part_rank *rank, bool is_first_thread);

// Those ranks, added up.
struct role roles_apart(const struct roles *roles);
