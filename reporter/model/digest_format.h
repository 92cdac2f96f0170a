// SPDX-License-Identifier: GPL-2.0-or-later
// What the digest's writer and reader share.
#pragma once

#include "reporter/model/digest.h"

#define DIGEST_MARK "workviz:"
#define DIGEST_LOST "lost"
#define DIGEST_POOL "others"

// The numbers of a listed step that are fields of its summary: X(member, format).
#define DIGEST_FIELDS(X)             \
    X(ranks, "%.0f")                 \
    X(elapsed_seconds, "%.6g")       \
    X(lost_seconds, "%.5g")          \
    X(lost_share, "%.5g")            \
    X(communication_seconds, "%.4g") \
    X(unresolved_seconds, "%.4g")    \
    X(mpi_calls, "%.0f")             \
    X(energy_joules, "%.5g")         \
    X(mean_node_watts, "%.4g")

// Those that follow the culprit's, before LEDGER_FIGURES. A reader ignores any after those, so more
// need no new version.
#define DIGEST_LATER_FIELDS(X)     \
    X(load_balance, "%.3g")        \
    X(parallel_efficiency, "%.3g") \
    X(deadlock_seconds, "%.4g")    \
    X(cpu_wait_seconds, "%.3g")

// All of its numbers, in order.
enum {
    DIGEST_AT_status,
#define X(member, ...) DIGEST_AT_##member,
    DIGEST_FIELDS(X) DIGEST_AT_flags,
    DIGEST_AT_culprit_rank,
    DIGEST_AT_culprit_seconds,
    DIGEST_LATER_FIELDS(X) LEDGER_FIGURES(X) DIGEST_NUMBERS,
#undef X
};

enum { DIGEST_SIMULATED = 1, DIGEST_ESTIMATED = 2, DIGEST_UNPROFILED = 4 };

// Step ids from `first` to `last`, `stride` apart.
struct id_range {
    int32_t first;
    int32_t last;
    int32_t stride;
};
