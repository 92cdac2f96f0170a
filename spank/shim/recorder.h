// SPDX-License-Identifier: GPL-2.0-or-later
// What happens on either side of an MPI call.
#pragma once

#include <stdint.h>

#include "schema/abi/calls.h"

enum entry_kind {
    ENTRY_IGNORED,
    ENTRY_WAIT,
    ENTRY_WORK,
    ENTRY_UNTIMED, // and counted already
    ENTRY_THREADS, // see threads.h
    ENTRY_FIRST_INIT,
};

// Carried by a wrapper from the start of a call to its end, in two registers.
struct entry {
    uint64_t ticks;
    enum entry_kind kind;
};

struct entry recorder_enter_blocking(enum call call, uint32_t group_bit, const void *site);
struct entry recorder_enter_working(enum call call, uint32_t group_bit);
struct entry recorder_enter_nonblocking(enum call call);
struct entry recorder_enter_poll(enum call call, const void *site);

void recorder_leave(enum call call, struct entry entry);
void recorder_leave_nonblocking(enum call call, struct entry entry);
void recorder_leave_poll(enum call call, struct entry entry, const int *answer);

// Ends the call that this thread is in, if any, as it will not return.
void recorder_escape(void);
