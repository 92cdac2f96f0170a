// SPDX-License-Identifier: GPL-2.0-or-later
// The state of a rank in which several threads wait.
//
// One thread leads: the one that initialised MPI, or else the last to begin a collective call or an
// exchange. The rank waits while any thread does. But if the lead makes a call while only others
// wait, it was at work, and their waits were those of listeners: they are taken back.
#pragma once

#include "spank/shim/measured.h"

struct thread {
    bool owner; // it initialised MPI
    bool waits;
};

void sharing_begin_wait(struct thread *thread, enum call call, const void *site, uint64_t now);

// `at` may be in the past.
void sharing_end_wait(struct thread *thread, uint64_t at);

// The thread has made a call that does not wait.
void sharing_note_call(const struct thread *thread);

// Whether this thread's calls stand for the rank's.
bool sharing_leads(const struct thread *thread);

// Keeps the other threads out of these functions. False if that cannot be done.
bool sharing_lock(const struct thread *thread);
void sharing_unlock(void);

// Gives the slot to a thread that does not wait, until sharing_release. False if it cannot be had.
bool sharing_hold(const struct thread *thread);
void sharing_release(void);

// Lets go of the slot, if the thread has jumped out of one of these functions.
void sharing_abandon(const struct thread *thread);
