// SPDX-License-Identifier: GPL-2.0-or-later
// Tells a rank that waits by polling from one that polls between pieces of work. It waits once its
// polls have come close together, and found nothing, for some time. Sleeps and yields between them
// do not count as time apart.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum poll_verdict {
    POLL_WORKS,        // this poll is part of the rank's work
    POLL_STARTS_WAIT,  // the rank worked until now, and waits from here
    POLL_STARTED_WAIT, // it worked until its last poll, and has waited since
    POLL_EXTENDS_WAIT, // it has waited since its last poll, too
};

struct cpu_usage {
    uint64_t ticks;
    int64_t cpu_ns;
    long sleeps;
    long preemptions;
};

// One thread's series of polls.
struct polling {
    uint64_t first_ticks;
    bool waiting;
    struct cpu_usage last_usage;
};

// This thread has slept or yielded, outside MPI.
void polling_note_sleep(uint64_t from_ticks, uint64_t to_ticks);

// `empty_poll_ticks` is when the last call returned, if it was a poll that found nothing; else 0.
enum poll_verdict polling_judge(struct polling *polling, uint64_t now_ticks,
                                uint64_t empty_poll_ticks, double ns_per_tick);
