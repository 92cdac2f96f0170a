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

void shared_slot_begin_wait(struct thread *thread, enum call call, const void *site, uint64_t now);

// `at` may be in the past.
void shared_slot_end_wait(struct thread *thread, uint64_t at);

// The thread has made a call that does not wait.
void shared_slot_note_call(const struct thread *thread);

// Whether this thread's calls stand for the rank's.
bool thread_leads(const struct thread *thread);

// Keeps the other threads out of these functions. False if that cannot be done.
bool shared_slot_lock(const struct thread *thread);
void shared_slot_unlock(void);

// Gives the slot to a thread that does not wait, until shared_slot_release. False if it cannot be
// had.
bool shared_slot_hold(const struct thread *thread);
void shared_slot_release(void);

// Lets go of the slot, if the thread has jumped out of one of these functions.
void shared_slot_abandon(const struct thread *thread);
