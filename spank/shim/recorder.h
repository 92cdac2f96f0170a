// SPDX-License-Identifier: GPL-2.0-or-later
// What happens on either side of an MPI call.
#pragma once

#include <stdint.h>

#include "schema/calls.h"

enum entry_kind { ENTRY_IGNORED, ENTRY_INIT, ENTRY_WAIT, ENTRY_WORK, ENTRY_OTHER_THREAD };

// Carried by a wrapper from the start of a call to its end, in two registers.
struct entry {
    uint64_t ticks;
    enum entry_kind kind;
};

struct entry recorder_enter_init(void);
struct entry recorder_enter_blocking(enum call call, const void *site);
struct entry recorder_enter_working(void);
struct entry recorder_enter_poll(enum call call, const void *site);
void recorder_leave_poll(enum call call, struct entry entry, const int *answer);
void recorder_leave_call(enum call call, struct entry entry);
void recorder_finalized(struct entry entry);

// `group` is a constant in each wrapper, so these two cost no branch.
__attribute__((always_inline)) static inline struct entry
recorder_enter(enum call call, enum call_group group, const void *site)
{
    if (group == GROUP_INIT)
        return recorder_enter_init();
    if (group == GROUP_POLL)
        return recorder_enter_poll(call, site);
    return group_blocks(group) ? recorder_enter_blocking(call, site) : recorder_enter_working();
}

// `arguments` are the call's own, from index 1.
__attribute__((always_inline)) static inline void recorder_leave(enum call call,
                                                                 enum call_group group,
                                                                 struct entry entry,
                                                                 const uintptr_t *arguments)
{
    if (group == GROUP_POLL)
        recorder_leave_poll(call, entry, (const int *)arguments[poll_answer_argument(call)]);
    else
        recorder_leave_call(call, entry);
    if (group == GROUP_FINALIZE)
        recorder_finalized(entry);
}
