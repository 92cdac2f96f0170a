// SPDX-License-Identifier: GPL-2.0-or-later
// The recorder's slow path: for calls of other threads than the owner, and for the owner's too once
// another has waited.
#pragma once

#include "spank/shim/recorder.h"

// `site` is NULL for a call that cannot wait.
struct entry threads_enter(enum call call, uint32_t group_bit, const void *site);

// Ends this thread's call, if threads_enter began it, and says whether it did.
bool threads_leave(bool empty_poll);

// The same where the thread jumps out of the call, or out of the recorder itself.
bool threads_escape(void);

// Gives the slot to this thread, between its calls, until threads_release. False if it cannot.
bool threads_hold(void);
void threads_release(void);
